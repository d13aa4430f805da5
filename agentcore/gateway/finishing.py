"""How an agent lets its model say that it has finished: a tool, a command or a line."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from agentcore.gateway.conversation import Message, ToolCall

_FINISHING = set(
    "finish finished submit final done complete completed completion terminate".split()
)
# `submit_answer` ends a run, and `mark_todo_done` does not.
_ABOUT_THE_RUN = set(
    "task goal job work run session answer result response reply output solution report summary "
    "attempt mark signal give provide return declare as is the all i am with and tool".split()
)
_SHOUTED = re.compile(r"\b[A-Z]{2,20}(?:[ _][A-Z]{2,20}){0,7}\b:?")


def words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def is_finishing_tool(name: str, declared: Collection[str]) -> bool:
    found = words(name)
    return name in declared or bool(found & _FINISHING and found <= _FINISHING | _ABOUT_THE_RUN)


def prompt_of(messages: Sequence[Message]) -> str:
    """What an agent said before the model's first reply."""
    opening = takewhile(lambda message: message.role != "assistant", messages)
    return "\n".join(message.text[:50_000] for _, message in zip(range(10), opening, strict=False))


def finishing_command(prompt: str) -> str | None:
    """Such as `echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT`."""
    echoed = re.findall(r"\becho [\"']?([A-Z_]{4,80})\b", prompt)
    return next((f"echo {token}" for token in echoed if words(token) & _FINISHING), None)


def finishing_line(prompt: str) -> str | None:
    """Such as `DONE` or `FINAL ANSWER:`."""
    return next((token for token in _SHOUTED.findall(prompt) if words(token) & _FINISHING), None)


def is_finishing(call: ToolCall, prompt: str, declared: Collection[str]) -> bool:
    command = finishing_command(prompt)
    echoes = command and command.removeprefix("echo ") in call.arguments
    return bool(echoes) or is_finishing_tool(call.name, declared)
