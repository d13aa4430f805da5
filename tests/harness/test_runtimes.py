"""Agents in each language, with the settings and the mistakes that students bring."""

import pytest
from pydantic import ValidationError

from agentcore.errors import InfraError
from agentcore.outcomes import Reason
from agentcore.runs.environment import Environment
from agentcore.runtimes import Packages, prepare
from tests.support.files import AGENTS, WORKING, working_then

SOLVE = """
async function solve(goal) {
  const parameters = { type: "object", properties: { path: {}, content: {} } };
  const tools = [{ type: "function", function: { name: "write_file", parameters } }];
  const messages = [{ role: "user", content: goal }];
  for (;;) {
    const response = await new OpenAI().chat.completions.create({ model: "x", messages, tools });
    const reply = response.choices[0].message;
    messages.push(reply);
    if (!reply.tool_calls) return;
    const { path, content } = JSON.parse(reply.tool_calls[0].function.arguments);
    fs.writeFileSync(path, content);
    messages.push({ role: "tool", tool_call_id: reply.tool_calls[0].id, content: "Saved" });
  }
}
"""
MODULE = (
    f'import "dotenv/config";\nimport fs from "node:fs";\nimport OpenAI from "openai";\n{SOLVE}'
)
COMMON = f'const fs = require("fs"), OpenAI = require("openai");\n{SOLVE}'
PROMPTING = """
import readline from "node:readline/promises";
const lines = readline.createInterface({ input: process.stdin, output: process.stdout });
for (let line; (line = await lines.question("> ")) !== "exit"; ) await solve(line);
lines.close();
"""
REPL = WORKING.replace(
    "sys.exit(main(sys.argv[-1]))", 'while (line := input("> ")) != "exit": main(line)'
)
INTERACTIVE = "goal: stdin\nexit_line: exit"


@pytest.mark.parametrize(
    "files",
    [
        {"agent.js": MODULE + "await solve(process.argv.at(-1));"},
        {"index.js": COMMON + "solve(process.argv.at(-1));"},
        {"agent.ts": MODULE + "const goal: string = process.argv[2]; await solve(goal);"},
        {
            "src/main.ts": 'import { go } from "./loop.js"; go(process.argv[2] as string);',
            "src/loop.ts": MODULE + "export const go = solve;",
            "package.json": '{"dependencies": {"never-installed": "1"}}',
            "tsconfig.json": "{}",
        },
        {"agent.mjs": MODULE + PROMPTING, "agent.yaml": INTERACTIVE},
        {"agent.py": REPL, "agent.yaml": INTERACTIVE},
        {
            "agent.py": WORKING.replace("sys.argv[-1]", "sys.stdin.read()"),
            "agent.yaml": "goal: stdin",
        },
        {
            "agent.py": "import dotenv; dotenv.load_dotenv()\n" + WORKING,
            "requirements.txt": "nothing",
        },
        {"bot/__main__.py": WORKING, "agent.yaml": "command: python -m bot"},
        {
            "agent.py": working_then("write('logs/1.txt', ''); write(__file__ + '.log', '')"),
            "agent.yaml": "ignore: [logs/, '*.log']",
        },
    ],
    ids=[
        *("es module", "commonjs", "lone typescript", "typescript project", "node prompt"),
        *("python prompt", "reads all input", "dotenv", "package", "own logs"),
    ],
)
def test_agents_run_unchanged(attempt, files):
    record = attempt(files)
    assert record.verdict.reason is Reason.PASSED, record.output


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"agent.py": "import rich"}, "`rich` is not installed. Your own list of packages"),
        (
            {"agent.py": "import rich"},
            "available are anthropic, httpx, openai, pytest, python-dotenv",
        ),
        ({"agent.mjs": "import 'chalk'"}, "available are @anthropic-ai/sdk, dotenv, openai, tsx"),
        ({"agent.py": "x = 1\ndef f(:"}, "syntax error in agent.py, line 2"),
        ({"agent.ts": "let x = 1;\nlet (;"}, "syntax error in agent.ts, line 2"),
        ({"agent.py": REPL}, "choose `goal: stdin`"),
        ({"agent.mjs": MODULE + PROMPTING}, "goal"),
        ({"agent.py": REPL, "agent.yaml": "goal: stdin"}, "`exit_line`"),
        # The port is one in the sandbox's own empty network.
        (
            {
                "agent.py": AGENTS["reference"].replace(
                    "OpenAI()", "OpenAI(base_url='http://localhost:11434', max_retries=0)"
                )
            },
            "Remove the hard-coded address",
        ),
        (
            {"agent.py": "import os; os.environ['MY_MODEL']"},
            "If MY_MODEL is an environment variable",
        ),
        ({"agent.py": "open(__file__ + '.log', 'w')"}, "list its log files under `ignore`"),
        (
            {"agent.py": working_then("write('agent.log', '')")},
            "If agent.log is your agent's own log",
        ),
        ({"agent.py": "open('prompt.txt')", "prompt.txt": "x"}, "Open prompt.txt by way of"),
        (
            {"agent.py": WORKING.replace("Path(file).parent", "input(); Path(file).parent")},
            "confirmation",
        ),
        (
            {"agent.py": WORKING.replace("Path().rglob", "Path(__file__).parent.rglob")},
            "in its own folder",
        ),
        ({"agent.py": WORKING.replace('int(os.environ["STEP_CAP"])', "2")}, "use STEP_CAP"),
        ({"agent.py": "def main(): pass"}, "It was started as `python /agent/agent.py GOAL`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_usual_mistakes_are_diagnosed(attempt, files, advice):
    record = attempt(files)
    assert record.verdict.outcome == "fail"
    assert advice in record.verdict.advice, record.output


def test_aliases_and_presets(attempt):
    variables = {"OPENAI_MODEL": "MODEL", "LLM": "openai/$MODEL", "OPENAI_API_KEY": "mine"}
    names = [
        *variables,
        "OPENAI_AGENTS_DISABLE_TRACING",
        "LITELLM_LOCAL_MODEL_COST_MAP",
        "MSWEA_COST_TRACKING",
    ]
    source = f"import os; print(*map(os.environ.get, {names}))"
    record = attempt(source, environment=Environment(variables=variables))
    assert record.output == "scripted openai/scripted placeholder 1 True ignore_errors\n"


def test_extra_packages_are_pinned_and_read_only(attempt):
    packages = prepare(Packages(pypi=["six"], npm=["is-number"]))
    assert any(pin.startswith("six==") for pin in packages.pypi_pins)
    assert any(pin.startswith("is-number@") for pin in packages.npm_pins)
    script = """
        python -c 'import six, openai' && node -e 'require("is-number"); require("openai")' &&
        ! touch /runtime/x 2>/dev/null && ! touch /node_modules/x 2>/dev/null && echo fine
    """
    files = {"agent.sh": script, "helper.js": ""}
    assert attempt(files, environment=Environment(packages=packages)).output == "fine\n"
    assert "`six` is not installed" in attempt(files).verdict.advice


def test_packages_that_cannot_be_installed_say_why():
    with pytest.raises(InfraError, match="six"):
        prepare(Packages(pypi=["six>=9999"]))


@pytest.mark.parametrize(
    "name",
    [
        "--index-url=x",
        "-e.",
        "./local",
        "a.whl",
        "a @ https://example.com",
        "git+file:a",
        "a/b",
        "a\nb",
    ],
)
def test_a_package_is_only_ever_a_name(name):
    for registry in ("pypi", "npm"):
        with pytest.raises(ValidationError):
            Packages(**{registry: [name]})


def test_bad_json_from_the_model_is_not_called_a_syntax_error(attempt):
    source = (
        "await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {method: 'POST', "
        "body: JSON.stringify({model: 'm', messages: [{role: 'user', content: 'x'}]})});\n"
        "JSON.parse('{\"pa');"
    )
    record = attempt({"agent.mjs": source})
    assert ("SyntaxError" in record.output, len(record.transcript.calls)) == (True, 1)
    assert "syntax error" not in record.verdict.advice
