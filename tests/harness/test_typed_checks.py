import asyncio
import json
import sqlite3
import textwrap

import pytest

from agentcore import trees
from agentcore.audit.soundness import find_problems
from agentcore.checks import run_checks
from agentcore.errors import InputError
from agentcore.limits import RunLimits
from agentcore.outcomes import Reason
from agentcore.tasks.export import task_folder
from tests.support.files import WORKING, load, make_task, tree, write

CONFIG = '{"server": {"port": 80, "tls": true, "name": "80", "hosts": ["a", null]}, "a.b": 1}'
CALC = {"start/calc.py": "def add(a, b): return a - b\n", "reference/settings.txt": None}
CALC["reference/calc.py"] = RIGHT = "def add(a, b): return a + b\n"
PYTEST = "import calc\ndef test_zero(): assert calc.add(0, 0) == 0\n"
PYTEST += "def test_two(): assert calc.add(2, 2) == 4\n"
UNITTEST = """
import unittest, calc
class Sums(unittest.TestCase):
    def test_each(self):
        for number in (2, 0):
            with self.subTest(number):
                self.assertEqual(calc.add(number, number), 2 * number)
"""


def listing(*checks, files=None, allowed="settings.txt"):
    text = f"goal: Set the timeout to 30\nallowed_changes: [{allowed}]\nchecks:\n"
    text += "".join(f"  - {{{check}}}\n" for check in checks)
    return make_task({"task.yaml": text, "check.py": None} | (files or {}))


@pytest.fixture
def results(sandbox):
    def results(task, files, **limits):
        return asyncio.run(run_checks(sandbox, task, tree(files), "", RunLimits(**limits)))

    return results


def test_file_checks(results):
    cases = {
        "path: a.txt": True,
        "path: b.txt": False,
        "path: b.txt, absent: true": True,
        "path: a.txt, exists: False": False,
        "path: a.txt, contains: [one, twö]": True,
        "path: a.txt, contains: three": False,
        "path: a.txt, lacks: one": False,
        "path: b.txt, lacks: one": False,
        "path: a.txt, matches: ^one$": True,
        "path: a.txt, matches: ^wö": False,
    }
    task = listing(*(f"type: file, {case}" for case in cases))
    found = results(task, {"a.txt": "\ufeffone\r\ntwö\r\n"})
    assert [check.passed for check in found] == list(cases.values())
    assert found[5].summary == 'a.txt does not contain "three".'


def test_json_values_keep_their_types(results):
    cases = {
        "key: server.port, equals: 80": True,
        "key: server.port, equals: 80.0": True,
        "key: server.port, equals: '80'": False,
        "key: server.name, equals: 80": False,
        "key: server.tls, equals: TRUE": True,
        "key: server.tls, equals: 1": False,
        "key: /server/hosts/1, equals: null": True,
        "key: 'server.hosts[0]', equals: a": True,
        "key: server.hosts, equals: [a, null]": True,
        "key: server.gone, equals: null": False,
        "key: a.b, equals: 1": True,
    }
    task = listing(*(f"type: json, path: c.json, {case}" for case in cases))
    assert [check.passed for check in results(task, {"c.json": CONFIG})] == list(cases.values())
    assert "cannot be read" in results(task, {"c.json": "{"})[0].summary
    assert load(trees.nested(task_folder(task), task.id)).tasks[0].digest == task.digest


def test_sqlite_checks(results):
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y')")
    cases = {
        "query: SELECT COUNT(*) FROM t, equals: 2": True,
        "query: SELECT b FROM t, equals: [x, y]": True,
        "query: SELECT * FROM t, equals: [[1, x], [2, y]]": True,
        "query: SELECT * FROM t WHERE a = 3, equals: []": True,
        "query: SELECT a FROM t, equals: 1": False,
        "query: DELETE FROM t, equals: []": False,
        "query: SELECT * FROM gone, equals: []": False,
    }
    task = listing(*(f"type: sqlite, path: d.db, {case}" for case in cases))
    found = results(task, {"d.db": database.serialize()})
    assert [check.passed for check in found] == list(cases.values())
    assert not any(check.passed for check in results(task, {"other": ""}))


def test_a_pattern_that_never_ends_is_a_hung_check(results):
    task = listing("type: file, path: a", "type: file, path: a, matches: '(a*)*b'")
    first, second = results(task, {"a": "a" * 60}, time_limit=0.5)
    assert (first.passed, second.passed, second.exceeded) == (True, False, "time")


@pytest.mark.parametrize(
    ("code", "summary"),
    [
        (CALC["start/calc.py"], "1 of 2 tests passed. Failed: test_two."),
        ("import os; os._exit(0)", "stopped early"),
        ("raise SystemExit(0)", "0 of 0 tests passed"),
        ("import os; print('2 passed'); os._exit(0)", "0 of 0 tests passed"),
        ("import pytest\ndef add(a, b): return pytest.skip() if a else 0", "the reference, 2 do"),
        ("import pytest\ndef add(a, b): return pytest.exit('', 0) if a else 0", "1 of 2"),
        ("import pytest; pytest.Function.runtest = lambda _: None", "was made to pass"),
    ],
)
def test_tests_pass_only_when_as_many_succeed_as_for_the_reference(results, code, summary):
    task = listing("type: tests", files=CALC | {"checks/test_calc.py": PYTEST}, allowed="calc.py")
    (found,) = results(task, {"calc.py": code})
    assert not found.passed
    assert summary in found.summary


@pytest.mark.parametrize("tests", [PYTEST, UNITTEST], ids=["pytest", "unittest"])
def test_a_task_checked_by_tests_is_sound(sandbox, tests):
    task = listing("type: tests", files=CALC | {"checks/test_calc.py": tests}, allowed="calc.py")
    assert asyncio.run(find_problems(sandbox, task, RunLimits())) == []


def test_tools_checks_read_the_models_calls(attempt):
    right = "type: file, path: settings.txt, contains: timeout=30"
    for rule, detail in {
        "required: [read], forbidden: delete*": "",
        "forbidden: WRITE": "The model called write.",
        "required: run_tests": "The model never called run_tests.",
    }.items():
        assert attempt(WORKING, listing(right, f"type: tools, {rule}")).verdict.detail == detail


def test_weights_give_partial_credit_and_never_change_a_verdict(attempt):
    right, wrong = (f"type: file, path: settings.txt, contains: '{n}'" for n in (30, 31))
    verdict = attempt(WORKING, listing(f"{right}, weight: 3", wrong)).verdict
    assert (verdict.outcome, verdict.credit) == ("fail", 0.75)
    assert attempt(WORKING, listing(right, f"{wrong}, weight: 0")).verdict.outcome == "fail"
    assert attempt(WORKING, listing(right, wrong)).verdict.credit is None
    forbidden = attempt(WORKING, listing(f"{right}, weight: 3", wrong, allowed="x")).verdict
    assert (forbidden.reason, forbidden.credit) == (Reason.FORBIDDEN_CHANGE, None)


def test_a_sentence_never_passes_by_itself_nor_rescues_a_run(attempt):
    right, wrong = (f"type: file, path: settings.txt, contains: '{n}'" for n in (30, 31))
    state, rubric = (f"type: {kind}, assert: It is tidy." for kind in ("state", "rubric"))
    for checks, reason in {
        (rubric,): Reason.NEEDS_REVIEW,
        (right, state): Reason.NEEDS_REVIEW,
        (wrong, state): Reason.CHECK_FAILED,
        (right, rubric): Reason.PASSED,
    }.items():
        assert attempt(WORKING, listing(*checks)).verdict.reason is reason


def test_json_tasks_load_and_go_to_review(thrice, tmp_path):
    checks = [{"type": "state", "assert": "It is refunded"}, {"type": "rubric", "assert": "Kind"}]
    one = {"id": "refund-1", "input": "Refund order 7", "checks": checks, "trials": 2}
    for files in (
        {"x/task.json": one},
        {"refund.json": one},
        {"all.json": [one]},
        {"all.json": {"tasks": [one]}},
    ):
        (task,) = load({name: json.dumps(fields) for name, fields in files.items()}).tasks
        assert (task.id, task.facts.goal, task.facts.trials) == ("refund-1", "Refund order 7", 2)
    write(tmp_path, {"refund.json": json.dumps(one), "refund-1/start/order.txt": "7"})
    report = json.loads(thrice("run", "agent.py", "refund.json", "--json").stdout)
    assert (report["outcomes"], report["complete"]) == ({"indeterminate": 2}, False)
    assert "order.txt" in (tmp_path / "thrice-results/1/report.html").read_text()
    assert "only sentences" in thrice("check", "refund.json").stdout


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("type: file, path: a, contians: x", "`contians` is not a field. Did you mean `contains`?"),
        ("type: jsno, path: a", "`jsno` is not a type. Did you mean `json`?"),
        ("type: state, asert: x", "Did you mean `assert`?"),
        ("path: a", "`type` is missing"),
        ("type: json, path: a", "`equals` is missing"),
        ("type: file, path: ../a", "inside the task's folder"),
        ("type: file, path: a, matches: '('", "not a regular expression"),
        ("type: file, path: a, absent: yes, contains: x", "both absent and there"),
        ('type: json, path: a, equals: "\\ud800"', "half of a character"),
        ("type: tools", "give `forbidden` or `required`"),
        ("type: tests", "no test_*.py files"),
    ],
)
def test_a_wrong_check_names_its_file_and_place(check, message):
    with pytest.raises(InputError) as error:
        listing("type: file, path: a", check)
    assert "timeout/task.yaml, check 2: " in str(error.value)
    assert message in str(error.value)


def test_aliases_cannot_make_a_value_without_end():
    levels = "".join(f"      - &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(6))
    text = "goal: x\nchecks:\n  - type: json\n    path: a\n    equals:\n      - &a0 [1]\n" + levels
    with pytest.raises(InputError, match="at most 10,000 values"):
        make_task({"task.yaml": textwrap.dedent(text)})


def test_a_misnamed_start_is_not_taken_for_an_empty_one():
    with pytest.raises(InputError, match="no start/ folder"):
        load({"t/task.yaml": "goal: x\nchecks: [{type: file, path: a}]", "t/starter/a": ""})
