import asyncio
import re

import pytest

from agentcore.checks import run_checks
from agentcore.checks.disarm import RUNNER_MODULES, disarmed
from agentcore.limits import RunLimits
from agentcore.trees import Entry, Kind
from tests.support.files import make_task, tree


def test_only_links_that_stay_inside_are_kept():
    links = {"in": b"notes.txt", "abs": b"/check", "here": b".", "up": b"here/..", "loop": b"loop"}
    final = {name: Entry(target, Kind.LINK) for name, target in links.items()}
    assert sorted(disarmed(make_task(), final | {"pipe": Entry(kind=Kind.SPECIAL)})) == [
        "here",
        "in",
    ]


@pytest.mark.parametrize(
    "planted",
    [
        {"tests/conftest.py": "x"},
        {"pytest/__init__.py": "x"},
        {"json.pyc": "x"},
        {"pluggy": Entry(b"mine", Kind.LINK)},
        {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--collect-only'"},
    ],
)
def test_what_a_test_runner_would_load_is_dropped_unless_the_task_asks_for_it(planted):
    assert disarmed(make_task(), tree(planted)) == {}
    asks = make_task({f"reference/{path}": "solved" for path in planted})
    assert disarmed(asks, tree(planted)) == tree(planted)


def test_an_edited_hook_is_put_back():
    task = make_task({"start/conftest.py": "original"})
    assert disarmed(task, tree({"conftest.py": "edited"})) == tree({"conftest.py": "original"})


def test_ordinary_work_is_left_alone():
    task = make_task({"start/calendar.py": "before"})
    final = tree(dict.fromkeys(("calendar.py", "app/types.py", "html/a.html", "setup.cfg"), "x"))
    assert disarmed(task, final) == final


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_every_module_that_the_runtimes_runners_try_is_listed(sandbox, runner):
    test = "import unittest\nclass T(unittest.TestCase):\n def test(self): assert 0"
    task = make_task({"check.py": None, "check.sh": f"python -X importtime -m {runner}"})
    (result,) = asyncio.run(run_checks(sandbox, task, tree({"test_a.py": test}), "", RunLimits()))
    tried = set(re.findall(r"\d \| +([A-Za-z_]\w*)", result.output))
    assert "unittest" in tried
    own = {"test_a", "_virtualenv"}
    assert {name for name in tried - RUNNER_MODULES - own if "sysconfigdata" not in name} == set()
