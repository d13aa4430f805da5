import pytest

from agentcore.agents import load_agent
from agentcore.errors import InputError
from agentcore.outcomes import Reason
from tests.support.files import WORKING, tree, working_then


def command(*paths):
    return load_agent(tree(dict.fromkeys(paths, "x"))).command


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["homework (1).py"], ("python", "/agent/homework (1).py")),
        (["tools.py", "main.py", "README.md"], ("python", "/agent/main.py")),
        (["main.py", "Agent.py"], ("python", "/agent/Agent.py")),
        (["README.md", "src/agent.py", "src/tools.py"], ("python", "/agent/src/agent.py")),
        (["main.py", "lib/agent.py"], ("python", "/agent/main.py")),
        (["agent.ts", "agent.js", "dist/index.js"], ("node", "--import", "tsx", "/agent/agent.ts")),
        (["index.js", "package.json"], ("node", "/agent/index.js")),
    ],
)
def test_entry_point(paths, expected):
    assert command(*paths) == expected


def test_an_agent_module_that_main_imports_is_not_the_entry_point():
    files = {"agent.py": "class Agent: pass", "main.py": "from agent import Agent"}
    assert load_agent(tree(files)).command[-1] == "/agent/main.py"
    files["agent.py"] += "\nif __name__ == '__main__': pass"
    assert load_agent(tree(files)).command[-1] == "/agent/agent.py"


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["report.pdf"], "no file ends in .py"),
        (["a.py", "b.py"], "any of a.py, b.py"),
        (["agent.js", "agent.py"], "any of agent.js, agent.py"),
    ],
)
def test_no_entry_point(paths, cause):
    with pytest.raises(InputError, match=cause):
        command(*paths)


def test_files_that_may_hold_a_key_are_dropped_with_a_note():
    files = {
        "hw/agent.py": "x",
        "hw/.env": "K=1",
        "hw/a/.env.local": "K=2",
        "hw/.env.example": "K=",
    }
    agent = load_agent(tree(files))
    assert sorted(agent.files) == [".env.example", "agent.py"]
    assert [note.split()[0] for note in agent.notes] == ["hw/.env", "hw/a/.env.local"]


def test_a_misspelt_setting_names_the_right_one():
    with pytest.raises(InputError, match=r"agent\.yaml: `comand` .* Did you mean `command`"):
        load_agent(tree({"agent.py": "x", "agent.yaml": "comand: python agent.py"}))


def test_windows_line_ends_and_a_byte_order_mark_run(attempt):
    files = {
        "loop.py": "\ufeff" + WORKING.replace("\n", "\r\n"),
        "agent.sh": '\ufeff#!/bin/sh\r\nexec python /agent/loop.py "$1"\r\n',
    }
    assert attempt(files).verdict.reason is Reason.PASSED


def test_settings_choose_the_command_input_and_environment(attempt):
    source = "import sys; sys.argv.append(input())\n" + working_then(
        "print(input(), os.environ['COLOUR'], os.environ['MODEL'], sys.argv[1])"
    )
    settings = """
        command: python ./bot.py --loud
        goal: stdin
        exit_line: quit
        env: {COLOUR: blue, MODEL: mine}
    """
    record = attempt({"bot.py": source, "other.py": "", "agent.yaml": settings})
    assert record.verdict.reason is Reason.PASSED
    assert record.output.endswith("quit blue scripted --loud\n")


def test_a_missing_program_is_the_agents_failure(attempt):
    verdict = attempt({"agent.yaml": "command: no-such-program", "a.txt": ""}).verdict
    assert verdict.reason is Reason.CRASHED
    assert "`no-such-program` cannot be started" in verdict.detail
