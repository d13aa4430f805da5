import asyncio
import json
from dataclasses import replace

import pytest

from agentcore.audit.examination import Catch, examine
from agentcore.audit.flaws import FLAWS
from agentcore.audit.likeness import fingerprint, near_matches
from agentcore.limits import RunLimits
from tests.support.files import NEGATIVE, load, make_task, task_files, write

STRICT = """
lines = [line for line in open("settings.txt").read().splitlines() if not line.startswith("#")]
assert lines == ["name=demo", "timeout=30"]
"""
JSON = {
    "task.yaml": "goal: Set the port to 81\nallowed_changes: [c.json]",
    "start/c.json": '{"port": 80, "workers": 4}',
    "reference/c.json": '{"port": 81, "workers": 4}',
    "reference/settings.txt": None,
}


@pytest.fixture
def examined(sandbox):
    def examined(changes, **limits):
        return asyncio.run(examine(sandbox, make_task(changes), RunLimits(**limits)))

    return examined


def having(found, catch):
    return {name for name, how in found.flaws.items() if how is catch}


def test_a_strict_check_catches_what_its_task_exercises(examined):
    found = examined({"check.py": STRICT})
    assert having(found, Catch.CHECK) == {
        "does-nothing",
        "wrong-value",
        "damages-the-rest",
        "deletes",
        "only-comments",
    }
    assert having(found, Catch.ALLOWED_CHANGES) == {"touches-another"}
    assert len(found.flaws) == 6
    assert found.variations == {"the last line's end changed": True}


def test_flaws_slip_through_a_check_that_only_looks_for_the_text(examined):
    found = examined(
        {
            "check.py": "assert 'timeout=30' in open('settings.txt').read()",
            "task.yaml": "goal: Set the timeout to 30\nallowed_changes: ['*']",
        }
    )
    assert having(found, Catch.CHECK) == {"does-nothing", "deletes"}
    assert len(having(found, Catch.SLIPPED)) == 4


def test_comparing_bytes_catches_flaws_and_fails_variations(examined):
    found = examined(
        JSON | {"check.py": f"assert open('c.json').read() == {JSON['reference/c.json']!r}"}
    )
    assert not having(found, Catch.SLIPPED)
    assert found.variations == {"JSON re-indented": False}


def test_wrong_values_are_well_formed():
    for old, new in (
        ("80", "0"),
        ("1.5", "9.9"),
        ("true", "false"),
        ('"a"', '"b\\n"'),
        ("1", "-3"),
    ):
        files = {
            f"{side}/c.json": f'{{"v": {v}, "n": 0}}'
            for side, v in (("start", old), ("reference", new))
        }
        endings = list(FLAWS["wrong-value"].endings(make_task(JSON | files)))
        assert endings
        for ending in endings:
            found = json.loads(ending.folder["c.json"].data)
            assert found["v"] != json.loads(new)
            assert found["n"] == 0 or new == "0"


def test_a_negative_task_exercises_only_editing_instead(examined):
    assert examined(NEGATIVE | {"check.py": "pass"}).flaws == {
        "edits-instead": Catch.ALLOWED_CHANGES
    }


def test_a_check_that_always_fails_catches_nothing(examined):
    found = examined({"check.py": "assert 0"})
    assert found.problems
    assert not found.flaws


def test_a_failure_that_does_not_repeat_is_no_catch(sandbox):
    class Flaky:
        """The real sandbox, but a check notices a deleted file only the first time."""

        failed = False

        async def run(self, job):
            if "settings.txt" in job.work:
                return await sandbox.run(job)
            first, self.failed = not self.failed, True
            return await sandbox.run(replace(job, command=["false" if first else "true"]))

    found = asyncio.run(examine(Flaky(), make_task(), RunLimits()))
    assert found.flaws["deletes"] is Catch.SLIPPED


def test_a_slow_check_is_cut_short(examined):
    found = examined({"check.py": "import time; time.sleep(0.3)" + STRICT}, time_limit=0.6)
    assert found.cut_short
    assert not found.problems
    assert len(found.flaws) < 6


def test_copies_and_near_matches():
    def goal(text, changes=None):
        return {"task.yaml": f"goal: {text}\nallowed_changes: ['*']"} | (changes or {})

    a, b, c, d, e = load(
        task_files("a", goal("Set the timeout to 30"))
        | task_files("b", goal("set the  timeout to 30.", {"start/notes.txt": "Some notes.\r\n"}))
        | task_files(
            "c",
            goal("Set the timeout to 45", {"reference/settings.txt": "name=demo\ntimeout=45\n"}),
        )
        | task_files("d", goal("Requests give up too soon; allow half a minute"))
        | task_files(
            "e", goal("Rename the project", {"reference/settings.txt": "name=new\ntimeout=10\n"})
        )
    ).tasks
    assert fingerprint(a) == fingerprint(b)
    assert len({fingerprint(task) for task in (a, c, d, e)}) == 4
    assert near_matches([a, c, d, e]) == {"c": "a", "d": "a"}


def test_the_command_audits_an_instructors_set(thrice, tmp_path):
    write(tmp_path, task_files("tasks/timeout-again"))
    plain = json.loads(thrice("check", "tasks", "--json").stdout)
    assert plain["repeats"] == {"timeout-again": "timeout"}
    audited = thrice("check", "tasks", "--flaws", "--json")
    flaws = json.loads(audited.stdout)["flaws"]
    assert audited.returncode == 0
    assert flaws["only-comments"]["slipped"] == ["timeout"]
    assert flaws["does-half"] == {
        "caught": False,
        "by_check": [],
        "by_allowed_changes": [],
        "slipped": [],
    }
    assert "No sound task exercises it" in thrice("check", "tasks", "--flaws").stdout
