import pytest

from agentcore.errors import InputError
from courses.files import load_tree
from tests.support.files import WORKING, task_files, zipped
from tests.support.pages import everything_fetchable, items, words

TOOLS = "def double(n): return 2 * n\ndef half(n): return n // 2\n"
TESTS = {
    "test_doubling.py": "from tools import double\ndef test_zq7marker(): assert double(2) == 4",
    "test_halving.py": """
import pytest, tools
@pytest.mark.parametrize("n", [2, 3, 4, 6])
def test_zq7marker(n): assert tools.half(n) * 2 == n
""",
}


def shares(person, submission):
    found = items(person.get("submission", submission.receipt))
    return {name: item.share for name, item in found.items()}


def test_a_missing_part_costs_only_its_own_items(cast, publish, submit, work):
    assignment = publish(wants_suite=True, named_files=["report.*"])
    parts = {
        "agent": {"hw/agent.py": WORKING, "hw/.env": "KEY=mine"},
        "suite": task_files("hw/evals/timeout", {"start/.env": "A=1"}),
        "report": {"hw/Report (1).MD": "# Findings"},
    }
    whole = submit(assignment, {k: v for part in parts.values() for k, v in part.items()})
    without = {
        name: submit(assignment, {k: v for p in parts if p != name for k, v in parts[p].items()})
        for name in parts
    }
    broken = submit(assignment, parts["suite"] | parts["report"] | {"hw/a.py": "", "hw/b.py": ""})
    work()
    full = shares(cast.ta, whole)
    assert (full["rate"], full["file-2"]) == (1, None)
    assert full["flaws"] > 0
    assert shares(cast.ta, without["agent"]) == shares(cast.ta, broken) == full | {"rate": 0}
    assert shares(cast.ta, without["report"]) == full | {"file-2": 0}
    assert shares(cast.ta, without["suite"]) == dict.fromkeys(full, 0) | {"rate": 1, "file-2": None}
    assert "no clear entry point" in words(cast.student.get("submission", broken.receipt))
    assert list(load_tree(whole.grading.agent_digest)) == ["agent.py"]
    assert [path for path in load_tree(whole.digest) if ".env" in path] == [
        "evals/timeout/start/.env"
    ]


def test_a_person_marks_an_item_and_students_see_it_after_release(cast, publish, submit, work):
    assignment = publish(None, named_files=["report.md"], points=10)
    submission = submit(assignment, {"report.md": "Text"})
    assert "Student #1 incomplete ?" in words(cast.ta.get("gradebook", assignment.pk))
    refused = cast.ta.post("mark", submission.receipt, item="file-0", points=11)
    assert "worth from 0 to 10" in words(refused)
    cast.ta.post("mark", submission.receipt, item="file-0", points=7.5, comment="<b>Thin</b>")
    assert "Student #1 7.50 7.5" in words(cast.ta.get("gradebook", assignment.pk))
    assert "gt;thin" not in everything_fetchable(cast.student, assignment, submission)
    assert shares(cast.student, submission) == {"file-0": None}
    cast.instructor.post("release", assignment.pk, while_open="on")
    assert "partly met <b>Thin</b> 7.5 of 10" in words(
        cast.student.get("submission", submission.receipt)
    )


def test_each_group_of_hidden_tests_is_an_item(cast, publish, submit, work):
    assignment = publish(None, materials=[("tests", "tests.zip", TESTS)])
    rigs = "import pytest; pytest.Function.runtest = lambda _: None\ndouble = half = str"
    planted = {"conftest.py": "import os; os._exit(0)"}
    sent = [
        submit(assignment, {"tools.py": code} | more)
        for code, more in ((TOOLS, planted), ("import os; os._exit(0)", {}), (rigs, {}))
    ]
    work()
    assert [list(shares(cast.ta, one).values()) for one in sent] == [[1, 0.75], [0, 0], [0, 0]]
    assert set(shares(cast.student, sent[0]).values()) == {None}
    cast.instructor.post("release", assignment.pk, while_open="on")
    fetched = everything_fetchable(cast.student, assignment, sent[0])
    assert "3 of 4 tests passed" in fetched
    assert "zq7marker" not in fetched
    assert "zq7marker" in everything_fetchable(cast.ta, assignment, sent[0])


def test_provided_files_and_a_fixed_command(cast, publish, submit, work):
    provided = {"src/main.py": "import sys, loop; sys.exit(loop.main(sys.argv[-1]))"}
    assignment = publish(
        materials=[("provided", "files.zip", provided)], fixed_command="python src/main.py"
    )
    own = {"src/loop.py": WORKING}
    sent = [
        submit(assignment, files)
        for files in (own, own | {"src/main.py": "", "agent.yaml": "command: 'true'"})
    ]
    work()
    assert [shares(cast.ta, one) for one in sent] == [{"rate": 1}] * 2
    assert list(load_tree(sent[0].digest)) == ["src/loop.py"]
    assert b"agent/src/main.py" in cast.student.get("kit", assignment.pk).getvalue()


def test_materials_are_added_and_removed_in_a_draft_only(cast, draft, assignment):
    made = draft(None)
    assert "It asks for nothing" in words(cast.instructor.post("publish", made.pk))
    added = cast.instructor.post("materials", made.pk, role="tests", file=("t.zip", zipped(TESTS)))
    assert "doubling, halving" in words(added)
    wrong = cast.instructor.post("materials", made.pk, role="tests", file=("notes.txt", "x"))
    assert "no test_*.py files" in words(wrong)
    assert "doubling" not in words(cast.instructor.post("materials", made.pk, remove="tests"))
    late = cast.instructor.post("materials", assignment.pk, role="provided", file=("a.py", "x"))
    assert "fixed once publishing starts" in words(late)


def test_an_upload_with_no_usable_part_is_refused(publish, submit):
    with pytest.raises(InputError, match=r"There is no report\.md"):
        submit(publish(None, named_files=["report.md"]), {"report.md": " ", "other.txt": "x"})


@pytest.mark.parametrize(
    ("module", "path"),
    [("calc.tools", "calc/tools.py"), ("agent.tools", "agent/tools.py"), ("tools", "src/tools.py")],
)
def test_hidden_tests_find_the_code_whatever_is_beside_it(
    cast, publish, submit, work, module, path
):
    tests = f"from {module} import double\ndef test_it(): assert double(2) == 4"
    assignment = publish(None, materials=[("tests", "test_it.py", tests)])
    beside = ({}, {"hw/README.md": "Hello"}, {"hw/stray.py": ""})
    sent = [submit(assignment, {f"hw/{path}": TOOLS} | more) for more in beside]
    work()
    assert [shares(cast.ta, one) for one in sent] == [{"tests-0": 1}] * 3


def test_a_students_module_may_be_named_like_one_of_pythons(cast, publish, submit, work):
    assignment = publish(None, materials=[("tests", "test_it.py", TESTS["test_doubling.py"])])
    submission = submit(assignment, {"tools.py": "from trace import *", "trace.py": TOOLS})
    work()
    assert shares(cast.ta, submission) == {"tests-0": 1}


def test_hidden_tests_that_nobody_could_pass_are_refused(draft):
    with pytest.raises(InputError, match=r"test_it\.py, line 1"):
        draft(None, materials=[("tests", "test_it.py", "def test(:")])


def test_the_agent_keeps_what_it_reads_and_no_more(publish, submit):
    assignment = publish(wants_suite=True, named_files=["prompt.md", "report.md"])
    files = {"loop.py": "open('prompt.md')", "prompt.md": "x", "report.md": "x"}
    files |= {f"results/{name}": "{}" for name in ("report.json", "transcripts/a.json")}
    files |= task_files("evals/t", {"start/main.py": ""}) | {"evals/plan.yaml": "trails: 3"}
    grading = submit(assignment, files).grading
    assert list(load_tree(grading.agent_digest)) == ["loop.py", "prompt.md"]
    assert grading.contents.problems == [
        "evals/plan.yaml: `trails` is not a field. Did you mean `trials`? "
        "The plan's defaults were used."
    ]
