import asyncio

import pytest

from agentcore.audit import soundness
from agentcore.limits import RunLimits
from agentcore.trees import Entry
from tests.support.files import NEGATIVE, make_task

HEAD = '"""Sums."""\nfrom __future__ import annotations\n'
CODE = {
    "task.yaml": "goal: Fix add\nallowed_changes: [calc.py]",
    "start/calc.py": HEAD + "def add(a, b): return a - b\n",
    "reference/calc.py": HEAD + "def add(a, b): return a + b\n",
    "reference/settings.txt": None,
}
RUNS_IT = (
    "import subprocess as s, sys; r = s.run([sys.executable, '-c', 'import calc; {}'], stdout=-1)\n"
)


@pytest.fixture
def problems(sandbox):
    def problems(changes, scripted=False, **limits):
        task = make_task(changes)
        return asyncio.run(
            soundness.find_problems(sandbox, task, RunLimits(**limits), scripted=scripted)
        )

    return problems


@pytest.mark.parametrize(
    "changes",
    [
        {},
        NEGATIVE,
        CODE | {"check.py": RUNS_IT.format("print(calc.add(2, 2))") + "assert r.stdout == b'4\\n'"},
        CODE | {"check.py": "assert 'a + b' in open('calc.py').read()"},
        {
            "task.yaml": "goal: What is the timeout?\nreference_reply: It is 10.",
            "reference/settings.txt": None,
            "check.py": "import os; assert '10' in open(os.environ['REPLY_FILE']).read()",
        },
    ],
    ids=["plain", "negative", "runs code", "reads code", "question"],
)
def test_sound_tasks(problems, changes):
    assert problems(changes, scripted=True) == []


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"reference/settings.txt": "timeout=3"}, "reference fails the check: The timeout is not"),
        ({"reference/notes.txt": "x"}, "changes notes.txt, outside `allowed_changes`"),
        ({"reference/settings.txt": None}, "no reference solution"),
        ({"check.py": "pass"}, "untouched start passes"),
        (
            {
                "task.yaml": "goal: x\nallowed_changes: '*'\nreference_reply: I set it",
                "check.py": "import os; assert 'set' in open(os.environ['REPLY_FILE']).read()",
            },
            "untouched start passes",
        ),
        ({"check.py": "import time; time.sleep(20)"}, "did not finish"),
        (NEGATIVE | {"check.py": "assert 0"}, "start of this negative task fails"),
        (NEGATIVE | {"reference/a": "x"}, "negative task changes nothing"),
        (
            CODE | {"check.py": RUNS_IT.format("assert calc.add(2, 2)") + "sys.exit(r.returncode)"},
            "passes when calc.py just exits 0",
        ),
        (
            CODE
            | {"check.py": "import sys; sys.path.append('.'); import calc; assert calc.add(2, 2)"},
            "passes when calc.py just exits 0",
        ),
    ],
)
def test_unsound_tasks(problems, changes, problem):
    (found,) = problems(changes, time_limit=1)
    assert problem in found


def test_a_check_that_answers_by_chance_is_caught(problems):
    coin = {"check.py": "import random, sys; sys.exit(random.randrange(2))"}
    # Each audit sees two pairs agree one time in four.
    assert any("different answers" in str(problems(coin)) for _ in range(20))


def test_what_the_scripted_model_cannot_do_is_a_problem_only_for_it(problems):
    binary = {"reference/settings.txt": b"timeout=30 \0"}
    mode = {
        "reference/settings.txt": Entry(b"x", executable=True),
        "check.py": "import os; assert os.access('settings.txt', os.X_OK)",
    }
    assert problems(binary) == problems(mode) == problems({}, step_cap=1) == []
    assert "not UTF-8 text" in problems(binary, scripted=True)[0]
    assert "needs a link, mode or folder" in problems(mode, scripted=True)[0]
    assert "Raise the step cap" in problems({}, scripted=True, step_cap=1)[0]
