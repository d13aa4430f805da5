"""Records of runs that nothing ran, for tests of what is done with them."""

import json

from agentcore.changes import inspect
from agentcore.checks import CheckResult
from agentcore.gateway.conversation import Message, ToolCall
from agentcore.gateway.transcript import Call, Transcript
from agentcore.runs.records import RunRecord
from agentcore.runs.verdicts import judge_folder
from tests.support.files import make_task, tree

TASK = make_task()


def transcript(*steps, closing="Done."):
    """Each step is a tool's name, its arguments and its result."""
    messages, calls = [Message(role="user", text="The goal")], []
    for at, (name, given, result) in enumerate(steps):
        call = ToolCall(id=f"c{at}", name=name, arguments=json.dumps(given))
        calls.append(Call(sent=list(range(len(messages))), reply=len(messages), tokens_in=9))
        messages.append(Message(role="assistant", tool_calls=(call,)))
        messages.append(Message(role="tool", text=result, answers=call.id))
    calls.append(Call(sent=list(range(len(messages))), reply=len(messages)))
    return Transcript(messages=[*messages, Message(role="assistant", text=closing)], calls=calls)


def leaving(files, said=None, complaint="The timeout is not 30.", **more):
    """A run of the usual task that left these files changed, judged as the harness would."""
    final = {
        path: entry for path, entry in (TASK.start | tree(files)).items() if files.get(path, 1)
    }
    seen = inspect(TASK, final)
    passed = "timeout=30" in (files.get("settings.txt") or "").split("\n")
    checks = [CheckResult(name="check.py", passed=passed, summary="" if passed else complaint)]
    return RunRecord(
        verdict=judge_folder(seen.forbidden, checks),
        changes=seen.changes,
        checks=checks,
        transcript=said or transcript(),
        **more,
    )
