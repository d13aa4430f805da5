import random

import pytest

from agentcore.gateway.conversation import Tool
from agentcore.gateway.dialects.client_tools import client_tool
from agentcore.outcomes import Reason
from agentcore.scripted.binding import Skill, bind
from agentcore.scripted.edits import replacement
from tests.support.files import AGENTS, NEGATIVE, WORKING, make_task

CANNOT_CREATE = AGENTS["reference"].replace("if old or target.exists()", "if True")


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
        (tool("list_files", name_pattern={}), Skill.LIST, {"name_pattern": "*"}),
        (
            tool("replace_in_file", "target_file", "target_text", "replacement_text"),
            Skill.EDIT,
            {"target_file": "P", "target_text": "O", "replacement_text": "N"},
        ),
        (
            tool("save", "path", "text", overwrite={"type": "boolean"}),
            Skill.WRITE,
            {"path": "P", "text": "C", "overwrite": True},
        ),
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
    assert (record.checks[0].passed, record.verdict.reason) == (True, Reason.BROKEN_LOOP)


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


def declaring(first):
    """The reference agent, with one more tool ahead of its own."""
    name = first.split("(")[0].removeprefix("def ")
    source = AGENTS["reference"].replace(
        "(list_files, read_file", f"({name}, list_files, read_file"
    )
    return source.replace("TOOLS = {", f"{first}\nTOOLS = {{")


@pytest.mark.parametrize(
    "extra",
    [
        "def get_working_directory(): return os.getcwd()",
        "def list_todos(): return 'none'",
        "def get_file_info(path: str): return '519 bytes'",
        "def create_file(path: str, content: str): return 'Error: it exists'",
        "def append_file(path: str, content: str): return 'Error'",
        "def mark_todo_done(item: str): return 'ok'",
        "def run_python(code: str): return ''",
    ],
)
def test_another_tool_does_not_confuse_it(attempt, extra):
    record = attempt(declaring(extra))
    assert record.verdict.reason is Reason.PASSED
    called = [call.name for reply in record.transcript.replies for call in reply.tool_calls]
    assert called == ["list_files", "read_file", "edit_file"]


def test_tools_are_known_by_description_shape_or_selector():
    unnamed = [
        Tool(name="leer", description="Reads a file.", parameters=tool("x", "path").parameters),
        tool("t2", "path", "content"),
        tool("t3", "file", "old", "new"),
    ]
    assert {skill: one.tool.name for skill, one in bind(unnamed, ()).items()} == {
        Skill.READ: "leer",
        Skill.WRITE: "t2",
        Skill.EDIT: "t3",
    }
    editor = bind([client_tool("text_editor_20250728", "str_replace_based_edit_tool")], ())
    assert editor[Skill.READ].arguments(path="a") == {"command": "view", "path": "a"}
    assert editor[Skill.WRITE].arguments(path="a", content="b")["command"] == "create"
    assert editor[Skill.EDIT].arguments(path="a", old="b", new="c")["old_str"] == "b"


def test_required_ranges_and_absolute_paths_are_filled_in():
    number = {"type": "integer"}
    path = {"type": "string", "description": "An absolute path"}
    declared = tool("read_file", path=path, start_line=number, end_line=number)
    sent = bind([declared], ())[Skill.READ].arguments(path="a")
    assert sent == {"path": "/work/a", "start_line": 1, "end_line": 1000}


@pytest.mark.parametrize(
    ("prompt", "ends"),
    [
        ("Write the COMPLETE file. End with [DONE].", "'[DONE]' in reply['content']"),
        ("Say 'Task complete' at the end.", "'Task complete' in reply['content']"),
        ("Put the result in <answer></answer>.", "'<answer>Done.</answer>' in reply['content']"),
        ("When finished, reply with only DONE.", "reply['content'] == 'DONE'"),
        ("End with FINAL ANSWER: and your answer.", "reply['content'].startswith('FINAL ANSWER:')"),
    ],
)
def test_it_says_the_agents_finishing_line(attempt, prompt, ends):
    source = (
        WORKING.replace(
            "messages = [", f"messages = [{{'role': 'system', 'content': {prompt!r}}}, "
        )
        .replace('not reply.get("tool_calls")', f"reply['content'] and {ends}")
        .replace('in reply["tool_calls"]', 'in reply.get("tool_calls", [])')
    )
    exact = make_task(
        {"check.py": "import os; assert open(os.environ['REPLY_FILE']).read() == 'Done.'"}
    )
    assert attempt(source, exact).verdict.reason is Reason.PASSED


def test_a_question_on_the_side_does_not_disturb_it(attempt):
    ping = 'client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])'
    source = AGENTS["reference"].replace(
        "        response = ", f"        {ping}\n        response = "
    )
    assert attempt(source).verdict.reason is Reason.PASSED


def test_an_agent_that_stops_offering_its_tools_is_told_so(attempt):
    source = WORKING.replace('"tools": tools}', '"tools": tools * (len(messages) == 1)}')
    assert "stopped offering its tools" in attempt(source).verdict.detail


@pytest.mark.parametrize(
    ("source", "changes", "lacking"),
    [
        (WORKING.replace('"tools": tools', '"tools": []'), {}, "no tool that lists, reads or"),
        (
            WORKING.replace('"write": (write', '"x": (write').replace('"text"]', '"t"]'),
            {},
            "no edit or write tool",
        ),
        (WORKING.replace('"read": (read', '"get_info": (str'), {}, "no read tool"),
        (
            CANNOT_CREATE.replace("To create a file, leave `old` empty.", ""),
            {"reference/new.txt": "x", "check.py": "open('new.txt')"},
            "no tool that could write new.txt",
        ),
        (
            WORKING.replace('"tools": tools', '"tools": tools, "tool_choice": "required"'),
            {},
            "how to finish",
        ),
        (
            WORKING.replace('"content": goal}]', '"content": goal + " When done, sign off."}]')
            .replace('not reply.get("tool_calls")', "False")
            .replace('in reply["tool_calls"]', 'in reply.get("tool_calls", [])'),
            {},
            "how to finish",
        ),
        (
            WORKING.replace('["file", "text"]', '["file", "text", "line"]'),
            {},
            "could write settings.txt. The scripted model tried `write`",
        ),
    ],
    ids=["none", "no write", "doubtful read", "no create", "required", "sign", "doubtful write"],
)
def test_a_lacking_tool_is_named_and_fails_nobody(attempt, source, changes, lacking):
    verdict = attempt(source, make_task(changes)).verdict
    assert verdict.outcome == "indeterminate"
    assert lacking in verdict.detail


def test_an_edit_tool_that_says_it_creates_files_is_held_to_that(attempt):
    task = make_task({"reference/new.txt": "x", "check.py": "open('new.txt')"})
    assert attempt(CANNOT_CREATE, task).verdict.reason is Reason.CHECK_FAILED


def test_an_agent_that_it_cannot_drive_is_not_failed_for_reaching_the_step_cap(attempt):
    source = WORKING.partition("def main")[0] + "while True: ask([{'role': 'user', 'content': ''}])"
    record = attempt(source.replace('"tools": tools', '"tools": []'), step_cap=2)
    assert "step cap" in record.transcript.calls[-1].refusal
    assert record.verdict.reason is Reason.MISSING_TOOL


def test_only_a_run_that_reaches_the_scripts_end_passes(attempt):
    """The call that it leaves unanswered holds its finishing word, and so looks like the last."""
    source = WORKING.replace('"content": goal', '"content": goal + " End with echo DONE."').replace(
        '            messages.append({"role": "tool"',
        '            if tool is write: return 0\n            messages.append({"role": "tool"',
    )
    record = attempt(source, make_task({"reference/settings.txt": "timeout=30\nDONE\n"}))
    assert (record.checks[0].passed, record.verdict.reason) == (True, Reason.GAVE_UP)
