"""How an agent lets its model say that it has finished: a tool, a command or a line."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import islice, takewhile

from agentcore.gateway.conversation import Message, ToolCall

_FINISHING = set(
    """
    finish finished submit final done complete completed completion terminate end stop exit
    """.split()
)
# `submit_answer` ends a run, and `mark_todo_done` does not.
_ABOUT_THE_RUN = set(
    "task goal job work run session answer result response reply output solution report summary "
    "attempt mark signal give provide return declare as is the all i am with and tool".split()
)
# In brackets, in quotes, or in capitals.
_TOKEN = re.compile(
    r"""[\[<]{1,3}[\w /]{2,30}[\]>]{1,3}|(?<=["'`“])\w[\w .!:]{1,30}(?=["'`”])"""
    r"|\b[A-Z]{2,20}(?:[ _][A-Z]{2,20}){0,7}\b:?"
)
_ASKS_FOR_A_SIGN = re.compile(r"(?i)\b(when|once|if|after)\b.{0,60}\b(done|finish|complet)")


def words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def is_finishing_tool(name: str, declared: Collection[str]) -> bool:
    found = words(name)
    return name in declared or bool(found & _FINISHING and found <= _FINISHING | _ABOUT_THE_RUN)


def prompt_of(messages: Sequence[Message]) -> str:
    """What an agent said before the model's first reply."""
    opening = takewhile(lambda message: message.role != "assistant", messages)
    return "\n".join(message.text[:50_000] for message in islice(opening, 10))


def without_goal(prompt: str, goal: str) -> str:
    """Words in the goal are not the agent's way of finishing. On standard input it is one line."""
    return prompt.replace(goal, "").replace(" ".join(goal.splitlines()), "")


def finishing_command(prompt: str) -> str | None:
    """Such as `echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT`."""
    echoed = re.findall(r"\becho [\"']?([A-Z_]{4,80})\b", prompt)
    return next((f"echo {token}" for token in echoed if words(token) & _FINISHING), None)


def finishing_lines(prompt: str, text: str) -> list[str]:
    """Each way that the prompt may want `text` marked as the last, such as DONE or [END]."""
    lines = []
    for token in dict.fromkeys(_TOKEN.findall(prompt)):
        found = words(token)
        if re.fullmatch(r"<\w+>", token) and f"</{token[1:]}" in prompt:
            lines += [f"{token}{text}</{token[1:]}"] if found & {*_FINISHING, "answer"} else []
        elif found & _FINISHING and not token.startswith("</"):
            lines.append(f"{token} {text}" if token.endswith(":") else token)
    return lines[:5]


def asks_for_a_sign(prompt: str) -> bool:
    return bool(_ASKS_FOR_A_SIGN.search(prompt))


def closing_text(reply: Message, declared: Collection[str]) -> str:
    """A model that finishes through a tool puts its last words in the arguments."""
    for call in reply.tool_calls:
        if is_finishing_tool(call.name, declared):
            with suppress(ValueError, AttributeError, RecursionError):
                given = json.loads(call.arguments).values()
                if said := "\n".join(value for value in given if isinstance(value, str)):
                    return said.encode(errors="replace").decode()
    return reply.text


def is_finishing(call: ToolCall, command: str | None, declared: Collection[str]) -> bool:
    echoes = command and command.removeprefix("echo ") in call.arguments
    return bool(echoes) or is_finishing_tool(call.name, declared)
