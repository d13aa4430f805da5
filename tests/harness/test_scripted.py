import random

import pytest

from agentcore.gateway.binding import Skill, bind
from agentcore.gateway.conversation import Tool
from agentcore.gateway.edits import replacement
from agentcore.outcomes import Reason
from tests.support.files import AGENTS, NEGATIVE, WORKING, make_task


def tool(name, *arguments, **typed):
    properties = {argument: {"type": "string"} for argument in arguments} | typed
    return Tool(name=name, parameters={"properties": properties, "required": list(properties)})


@pytest.mark.parametrize(
    ("declared", "skill", "sent"),
    [
        (tool("list_dir", "directory"), Skill.LIST, {"directory": "P"}),
        (tool("listFiles"), Skill.LIST, {}),
        (tool("get_file_contents", "filePath"), Skill.READ, {"filePath": "P"}),
        (
            tool("str_replace", "file", "old_str", "new_str", all={"type": "boolean"}),
            Skill.EDIT,
            {"file": "P", "old_str": "O", "new_str": "N", "all": False},
        ),
        (tool("edit_file", "path", "new_content"), Skill.WRITE, {"path": "P", "new_content": "C"}),
        (tool("create", "file_text", "path"), Skill.WRITE, {"path": "P", "file_text": "C"}),
        (tool("run_bash", "cmd"), Skill.SHELL, {"cmd": "X"}),
    ],
)
def test_tools_are_bound_whatever_they_are_called(declared, skill, sent):
    ((found, binding),) = bind([declared], ()).items()
    assert found is skill
    assert binding.arguments(path="P", old="O", new="N", content="C", command="X") == sent


def test_strange_schemas_bind_nothing_and_break_nothing():
    shapes = [None, 1, "x", [], [1], {"path": 1}, {"path": {"type": [], "enum": 3}}]
    for shape in shapes:
        declared = [
            Tool(name=name, parameters={"properties": shape, "required": other})
            for other in (*shapes, ["path"])
            for name in ("read_file", "finish", "make_directory")
        ]
        bound = bind(declared, ())
        assert bound.keys() <= {Skill.READ, Skill.FINISH}
        assert all(isinstance(one.arguments(path="P", text="T"), dict) for one in bound.values())


def test_one_replacement_always_makes_the_change():
    chance = random.Random(0)
    for _ in range(2000):
        before, after = ("".join(chance.choices("ab\n\n", k=chance.randrange(12))) for _ in "12")
        old, new = replacement(before, after)
        assert before.count(old) == 1
        assert before.replace(old, new) == after


@pytest.mark.parametrize("agent", ["reference", "no_sdk", "streaming"])
def test_new_files_quotes_and_windows_line_ends(attempt, agent):
    changes = {
        "task.yaml": "goal: Set the timeout to 30\nallowed_changes: ['**']",
        "start/settings.txt": "name=demo\r\ntimeout=10\r\nx=1\r\n",
        "reference/settings.txt": "name=other\r\ntimeout=30\r\nx=1\r\n",
        "reference/new dir/it's.txt": "$(echo) `x` 100% \\n é\n",
        "check.py": """
assert open("settings.txt").read() == "name=other\\ntimeout=30\\nx=1\\n"
assert open("new dir/it's.txt").read() == "$(echo) `x` 100% \\\\n é\\n"
""",
    }
    assert attempt(AGENTS[agent], make_task(changes)).verdict.reason is Reason.PASSED


@pytest.mark.parametrize(
    ("right", "wrong", "detail"),
    [
        ("return Path(file).read_text()", "return 'ok'", "Reading settings.txt did not give"),
        ('Path().rglob("*")', "[]", "Listing the folder gave none"),
        ('"content": goal', '"content": "Hello"', "did not hold the task's goal"),
        ('call["id"]', '"call_9"', "`call_9` does not follow"),
    ],
)
def test_it_goes_on_only_while_results_come_back_right(attempt, right, wrong, detail):
    verdict = attempt(WORKING.replace(right, wrong)).verdict
    assert (verdict.outcome, verdict.reason) == ("fail", Reason.BROKEN_LOOP)
    assert detail in verdict.detail


def test_a_broken_loop_does_not_pass_a_negative_task(attempt):
    source = WORKING.replace("return Path(file).read_text()", "return ''")
    record = attempt(source, make_task(NEGATIVE | {"check.py": "pass"}))
    assert (record.check.passed, record.verdict.reason) == (True, Reason.BROKEN_LOOP)


def test_numbered_wrapped_and_shortened_results_are_fine(attempt):
    numbered = "return json.dumps(list(enumerate(Path(file).read_text().splitlines())))[:1000]"
    task = make_task({"start/settings.txt": "größe = 1\n" * 500})
    source = WORKING.replace("return Path(file).read_text()", numbered)
    assert attempt(source, task).verdict.reason is Reason.PASSED


def test_a_tight_step_cap_shortens_the_script(attempt):
    for cap in (2, 3):
        record = attempt(WORKING, step_cap=cap)
        assert (record.verdict.reason, record.usage()["steps"]) == (Reason.PASSED, cap)


def test_an_agent_that_it_cannot_drive_is_left_undecided(attempt):
    changes = {"task.yaml": "goal: Tidy up\nallowed_changes: ['*']\nreference_deletes: notes.txt"}
    verdict = attempt(WORKING, make_task(changes)).verdict
    assert verdict.outcome == "indeterminate"
    assert "no delete tool" in verdict.detail
    assert attempt(AGENTS["streaming"], make_task(changes)).verdict.reason is Reason.PASSED
