"""Reads a failed run for the usual mistakes, and says what to do. It never changes a verdict."""

import posixpath
import re
from collections.abc import Sequence

from agentcore.agents import Agent
from agentcore.gateway.transcript import Transcript
from agentcore.runtimes import Packages
from agentcore.sandbox import Exceeded, Result
from agentcore.text import printable, some

_NO_PYTHON_MODULE = re.compile(r"ModuleNotFoundError: No module named '([\w.]{1,100})'")
_NO_NODE_MODULE = re.compile(r"Cannot find (?:module|package) '([^'./][^']{0,100})'")
_NO_NETWORK = re.compile(
    r"APIConnectionError|ConnectError|ConnectionError|Connection refused|Connection error|URLError"
    r"|name resolution|ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|fetch failed"
)
_SYNTAX = re.compile(r"^(?:Syntax|Indentation|Tab)Error: .*|ERROR: (?:Expected|Unexpected).*", re.M)
_NO_INPUT = re.compile(r"EOFError|ERR_USE_AFTER_CLOSE|unsettled top-level await")
_NO_VARIABLE = re.compile(r"KeyError: '([A-Z][A-Z0-9_]{2,60})'")
_LOG = re.compile(r"(?i)\blogs?\b|\.jsonl$|history|transcript|traj|trace")
_SETTINGS = "on the upload form or in agent.yaml"


def diagnose(
    agent: Agent,
    result: Result,
    packages: Packages,
    transcript: Transcript,
    forbidden: Sequence[str],
) -> str:
    reached_model = bool(transcript.calls)
    output = result.output[-5000:] if result.exit_code or not reached_model else ""
    advice = _from_output(agent, output, packages, reached_model)
    if not advice and not reached_model:
        advice = _never_called(agent, result)
    advice = advice or _from_results(agent, transcript)
    if not advice and result.exit_code == 1 and not output.strip() and transcript.unanswered():
        advice = "It ended mid-task with no error. If its loop has a cap of its own, use STEP_CAP."
    if not advice and (logs := [path for path in forbidden if _LOG.search(path)]):
        advice = f"If {some(logs)} is your agent's own log, list it under `ignore` {_SETTINGS}."
    return printable(advice)


def _from_output(agent: Agent, output: str, packages: Packages, reached_model: bool) -> str:
    for pattern, available in (
        (_NO_PYTHON_MODULE, packages.python_names),
        (_NO_NODE_MODULE, packages.node_names),
    ):
        if missing := pattern.search(output):
            return (
                f"`{missing[1]}` is not installed. Your own list of packages is never used, nor "
                f"is a node_modules or .venv. The packages available are {', '.join(available)}."
            )
    # JavaScript has the same error for text that is not JSON.
    if (syntax := _SYNTAX.search(output)) and not (reached_model and "JSON" in syntax[0]):
        place = re.findall(r'/agent/([^\s":]+)(?:", line |:)(\d+)', output)
        where = f" in {place[-1][0]}, line {place[-1][1]}" if place else ""
        return f"There is a syntax error{where}: {syntax[0].partition(': ')[2][:200]}."
    if _NO_INPUT.search(output):
        if reached_model or agent.settings.goal == "stdin":
            return (
                f"It waited for more input. Give the line that ends it as `exit_line` {_SETTINGS}."
            )
        return f"It waited for input. If it reads its goal there, choose `goal: stdin` {_SETTINGS}."
    if _NO_NETWORK.search(output) and not reached_model:
        return (
            "It tried to reach a host of its own, and the only network here is the gateway. Remove "
            "the hard-coded address: the SDKs read OPENAI_BASE_URL and ANTHROPIC_BASE_URL."
        )
    if re.search("APITimeoutError|ReadTimeout|timed out", output) and reached_model:
        return (
            "Its client stopped waiting for the model. A call may take 240 s, so allow that long."
        )
    absent = re.search(r"(?i)no such file or directory[:,] (?:open )?'([^']{1,200})'", output)
    if absent and posixpath.normpath(absent[1]) in agent.files:
        return f"It starts in the task's folder. Open {absent[1]} by way of its own source's path."
    if variable := _NO_VARIABLE.search(output):
        return f"If {variable[1]} is an environment variable, set it under `env` in agent.yaml."
    if re.search(r"(?i)read-only file system", output):
        return f"Its folder is read-only, unless you list its log files under `ignore` {_SETTINGS}."
    return ""


def _from_results(agent: Agent, transcript: Transcript) -> str:
    results = [message.text[:2000] for message in transcript.messages if message.role == "tool"]
    if any("EOF when reading a line" in text for text in results):
        return "A tool asked for confirmation, and nobody is there to give it."
    if results and (
        posixpath.basename(agent.command[-1]) in results[0] or "'/agent/" in results[0]
    ):
        return "Its tools seem to work in its own folder. The task is in the current directory."
    return ""


def _never_called(agent: Agent, result: Result) -> str:
    if result.exit_code == 1 and re.search(r"(?m)^(Traceback|\s+at )", result.output[-5000:]):
        return ""  # The error itself says more than a guess would.
    if result.exceeded is Exceeded.TIME:
        return "It ran out of time before calling the model. Is it waiting for input, or serving?"
    if agent.settings.goal == "stdin":
        return "The goal was sent as one line on standard input. Check that it reads it there."
    return (
        f"It was started as `{' '.join(agent.command)} GOAL`. If it reads the goal from a prompt "
        f"or needs other arguments, say so {_SETTINGS}."
    )
