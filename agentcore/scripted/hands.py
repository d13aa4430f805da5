"""What a script can do: use the agent's tools, see what came back, and finish."""

import base64
import json
import posixpath
import re
import shlex
from collections.abc import Collection, Generator, Sequence
from typing import TypeVar

from agentcore.gateway import finishing
from agentcore.gateway.conversation import Message, Request, ToolCall
from agentcore.scripted.binding import Skill, bind
from agentcore.text import as_text, shorten

T = TypeVar("T")
# Yields what the model says, and is sent the agent's next request.
Steps = Generator[Message, Request, T]
_NO_FINISH = (
    "The scripted model cannot tell how to finish with this agent. End when a reply has no tool "
    "call, or name your finishing tool under `finish_tools` in agent.yaml."
)
_PROGRAMS = {Skill.LIST: "ls -A", Skill.READ: "cat", Skill.DELETE: "rm -r"}


class Derailed(Exception):
    """The agent did not hold up its end."""


class Undrivable(Exception):
    """The script cannot be told in this agent's tools, which need not be its fault."""


class Hands:
    def __init__(
        self, request: Request, steps: int, finish_tools: Collection[str], folder: str
    ) -> None:
        self.folder = folder  # where the agent works
        self.request = request  # the latest
        self.steps = steps  # model calls left at the start
        self.last_words: str | None = None
        self.tools = bind(request.tools, finish_tools)
        self.prompt = finishing.prompt_of(request.messages)
        self._calls = 0

    def can(self, skill: Skill) -> bool:
        return skill in self.tools or Skill.SHELL in self.tools

    def blame(self, skill: Skill, problem: str, result: str) -> Exception:
        """A wrong result is the agent's doing only if we surely used the tool as it was meant."""
        binding = self.tools.get(skill) or self.tools[Skill.SHELL]
        got = f"“{shorten(' '.join(result.split()), 120)}”" if result.strip() else "empty"
        if binding.doubt:
            return Undrivable(
                f"The agent declares no {skill} tool that the scripted model is sure of. It tried "
                f"`{binding.tool.name}`, whose result was {got}."
            )
        return Derailed(f"{problem}: the tool's result was {got}.")

    def call(self, skill: Skill, **arguments: str) -> ToolCall:
        """A call of the tool for `skill`, or else of the shell to the same effect."""
        if not self.can(skill):
            lacking = "edit or write" if skill is Skill.WRITE else skill
            raise Undrivable(
                f"The agent declares no {lacking} tool that the scripted model recognises, and "
                f"needs one for {arguments.get('path', 'this task')}."
            )
        if skill not in self.tools:
            skill, arguments = Skill.SHELL, {"command": shell_command(skill, **arguments)}
        binding = self.tools[skill]
        written = json.dumps(binding.arguments(self.folder, **arguments), ensure_ascii=False)
        return self.raw_call(binding.tool.name, written)

    def raw_call(self, name: str, arguments: str) -> ToolCall:
        self._calls += 1
        return ToolCall(id=f"call_{self._calls}", name=name, arguments=arguments)

    def ask(self, *calls: ToolCall) -> Steps[str]:
        """Makes the calls in one reply, and returns the text of their results."""
        before = self.request.messages
        self.request = yield Message(role="assistant", tool_calls=calls)
        messages, ids = self.request.messages, {call.id for call in calls}
        results = [message for message in messages if message.answers in ids]
        if not (results := results or _new_from_user(messages, before)):
            raise Derailed(f"The result of `{calls[0].name}` was not sent back to the model.")
        return text_of(results)

    def use(self, skill: Skill, **arguments: str) -> Steps[str]:
        return self.ask(self.call(skill, **arguments))

    def finish(self, text: str) -> Steps[None]:
        self.last_words = text
        calls: tuple[ToolCall, ...] = ()
        lines: list[str] = []
        if Skill.FINISH in self.tools:
            calls = (self.call(Skill.FINISH, text=text),)
        elif (command := finishing.finishing_command(self.prompt)) and Skill.SHELL in self.tools:
            calls = (self.call(Skill.SHELL, command=command),)
        elif self.request.tuning.tool_choice == "required":
            raise Undrivable(_NO_FINISH)
        else:
            lines = finishing.finishing_lines(self.prompt, text)
        closing = lines if any(text in line for line in lines) else [text, *lines]
        request = yield Message(role="assistant", text="\n".join(closing), tool_calls=calls)
        # An agent that asks again may want its line with nothing around it.
        for line in lines or [text]:
            request = yield Message(role="assistant", text=line)
        if finishing.asks_for_a_sign(f"{self.prompt}\n{request.messages[-1].text[:1000]}"):
            raise Undrivable(_NO_FINISH)
        while True:
            yield Message(role="assistant", text=text)


def _new_from_user(messages: Sequence[Message], before: Sequence[Message]) -> list[Message]:
    """Results that an agent sends back as the user's words."""
    replies = [at for at, message in enumerate(messages) if message.role == "assistant"]
    if replies and len(messages) >= len(before):
        return [message for message in messages[replies[-1] :] if message.role == "user"]
    old = {message.text for message in before}
    return [one for one in messages if one.role == "user" and one.text not in old]


def shell_command(skill: Skill, path: str, content: str | bytes = "") -> str:
    quoted = shlex.quote(path)
    if skill is not Skill.WRITE:
        return f"{_PROGRAMS[skill]} -- {quoted}"
    data = content.encode() if isinstance(content, str) else content
    if (text := as_text(data)) is None:
        source = f"echo {base64.b64encode(data).decode()} | base64 -d"
    else:
        source = f"printf %s {shlex.quote(text)}"
    return f"mkdir -p -- {shlex.quote(posixpath.dirname(path) or '.')} && {source} > {quoted}"


def text_of(messages: Sequence[Message]) -> str:
    return "\n".join(message.text for message in messages)


def mentions(text: str, original: str) -> bool:
    """Whether `text` holds the opening words of `original`, in order.

    Agents number lines, wrap results in JSON and cut long files short, and all of that is fine.
    """
    at = 0
    for word in re.findall(r"[A-Za-z0-9]+", original[:300]):
        at = text.find(word, at)
        if at < 0:
            return False
        at += len(word)
    return True
