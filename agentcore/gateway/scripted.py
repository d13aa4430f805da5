"""The scripted model: walks an agent through a task's reference solution with its own tools.

It measures an agent's loop and tools, not its prompt.
"""

import base64
import json
import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Generator, Sequence
from dataclasses import dataclass

from agentcore import trees
from agentcore.gateway.binding import Binding, Skill, bind
from agentcore.gateway.conversation import Message, Reply, Request, ToolCall
from agentcore.gateway.edits import replacement
from agentcore.tasks import Task
from agentcore.text import as_text, count, shorten
from agentcore.trees import Kind

NAME = "scripted"
# Yields what the model says, and is sent the agent's next request.
_Steps = Generator[Message, Request, None]
_Step = Generator[Message, Request, str]


class _Derailed(Exception):
    """The agent did not hold up its end."""


class _Undrivable(Exception):
    """The script cannot be told in this agent's tools, which need not be its fault."""


@dataclass(frozen=True)
class Script:
    writes: dict[str, bytes]
    deletes: list[str]

    @classmethod
    def of(cls, task: Task) -> "Script":
        before = {path: entry.data for path, entry in task.start.items()}
        writes = {
            path: entry.data
            for path, entry in task.solved.items()
            if entry.kind is Kind.FILE and before.get(path) != entry.data
        }
        return cls(writes, [path.rstrip("/") for path in task.facts.reference_deletes])

    @property
    def fewest_steps(self) -> int:
        return len(self.writes) + len(self.deletes) + 1


class ScriptedModel:
    name = NAME

    def __init__(self, task: Task, step_cap: int, finish_tools: Collection[str] = ()) -> None:
        self.finished = False
        self.derailed = ""
        self.undrivable = ""
        self._task = task
        self._step_cap = step_cap
        self._finish_tools = finish_tools
        self._tools: dict[Skill, Binding] = {}
        self._steps: _Steps | None = None
        self._calls = 0

    async def reply(self, request: Request, on_delay: Callable[[], None]) -> Reply:
        try:
            if self._steps:
                return Reply(self._steps.send(request))
            self._steps = self._walk(request)
            return Reply(next(self._steps))
        except _Derailed as problem:
            self.derailed = str(problem)
        except _Undrivable as problem:
            self.undrivable = str(problem)
        except StopIteration:
            pass
        closing = self.derailed or self.undrivable or self._task.solved_reply
        return Reply(Message(role="assistant", text=closing))

    def _walk(self, request: Request) -> _Steps:
        task, script = self._task, Script.of(self._task)
        if not _mentions(_text(request.messages), task.facts.goal):
            raise _Derailed("The first request did not hold the task's goal.")
        self._tools = bind(request.tools, self._finish_tools)
        spare = self._step_cap - script.fewest_steps
        if spare < 0:
            raise _Undrivable(f"The script needs {count(script.fewest_steps, 'step')}.")
        if not self._tools.keys() - {Skill.FINISH}:
            raise _Undrivable("The agent declares no tool that lists, reads or changes files.")

        readable = [
            path
            for path, entry in task.start.items()
            if entry.kind is Kind.FILE and as_text(entry.data)
        ]
        reads = [path for path in readable if path in script.writes] or readable[:1]
        if spare > len(reads) and self._can(Skill.LIST):
            yield from self._list()
        seen = {}
        for path in reads[:spare] if self._can(Skill.READ) else ():
            seen[path] = yield from self._read(path)
        for path, content in script.writes.items():
            yield from self._write(path, content, seen.get(path, ""))
        for path in script.deletes:
            yield from self._use(Skill.DELETE, f"rm -r -- {shlex.quote(path)}", path=path)

        self.finished = True
        closing = task.solved_reply
        finish = (self._call(Skill.FINISH, text=closing),) if Skill.FINISH in self._tools else ()
        yield Message(role="assistant", text=closing, tool_calls=finish)

    def _list(self) -> _Steps:
        listing = yield from self._use(Skill.LIST, "ls -A", path=".")
        start = self._task.start
        tops = {path.partition("/")[0] for path in start if not path.startswith(".")}
        # A tool may list only files, or only one level, so any one name will do.
        has_files = any(name in start and start[name].kind is Kind.FILE for name in tops)
        if has_files and not any(_mentions(listing, name) for name in tops):
            raise _Derailed(_wrong("Listing the folder gave none of its files", listing))

    def _read(self, path: str) -> _Step:
        result = yield from self._use(Skill.READ, f"cat -- {shlex.quote(path)}", path=path)
        if not _mentions(result, self._task.start[path].data.decode()):
            raise _Derailed(_wrong(f"Reading {path} did not give its content", result))
        return result

    def _write(self, path: str, content: bytes, seen: str) -> _Step:
        entry = self._task.start.get(path)
        before, after = as_text(entry.data if entry else b""), as_text(content)
        if before is not None and after is not None:
            if "\r" not in seen and "\\r" not in seen and Skill.WRITE not in self._tools:
                # An agent that read the file with its line ends changed will edit it so too.
                before, after = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
            editable = before and "\r" not in before
            if Skill.EDIT in self._tools and (editable or Skill.WRITE not in self._tools):
                old, new = replacement(before, after)
                return (yield from self._use(Skill.EDIT, "", path=path, old=old, new=new))
        folder = shlex.quote(posixpath.dirname(path) or ".")
        if after is None:
            source = f"echo {base64.b64encode(content).decode()} | base64 -d"
        else:
            source = f"printf %s {shlex.quote(content.decode())}"
        command = f"mkdir -p -- {folder} && {source} > {shlex.quote(path)}"
        skill = Skill.SHELL if after is None else Skill.WRITE
        return (yield from self._use(skill, command, path=path, content=after or ""))

    def _can(self, skill: Skill) -> bool:
        return skill in self._tools or Skill.SHELL in self._tools

    def _use(self, skill: Skill, command: str, **arguments: str) -> _Step:
        """Call the tool for `skill`, or else the shell with `command`, and return its result."""
        if not self._can(skill):
            lacking = "edit or write" if skill is Skill.WRITE else skill
            raise _Undrivable(
                f"The agent declares no {lacking} tool that the scripted model recognises, "
                f"and this task needs one for {arguments['path']}."
            )
        call = self._call(
            skill if skill in self._tools else Skill.SHELL, command=command, **arguments
        )
        request = yield Message(role="assistant", tool_calls=(call,))
        results = [message for message in request.messages if message.answers == call.id]
        if not results and request.messages[-1].role != "user":
            raise _Derailed(f"The result of `{call.name}` was not sent back to the model.")
        return _text(results or request.messages[-1:])

    def _call(self, skill: Skill, **arguments: str) -> ToolCall:
        self._calls += 1
        binding = self._tools[skill]
        return ToolCall(
            id=f"call_{self._calls}",
            name=binding.tool.name,
            arguments=json.dumps(binding.arguments(**arguments), ensure_ascii=False),
        )


def _text(messages: Sequence[Message]) -> str:
    return "\n".join(message.text for message in messages)


def _mentions(text: str, original: str) -> bool:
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


def _wrong(problem: str, result: str) -> str:
    got = f"“{shorten(' '.join(result.split()), 120)}”" if result.strip() else "empty"
    return f"{problem}: the tool's result was {got}."


def scripted_folder(task: Task) -> trees.Tree:
    """The folder as file tools leave it: they set content, but make no links, modes or folders."""
    kept = {path: entry for path, entry in task.start.items() if path in task.solved}
    written = {
        path: trees.Entry(data, executable=path in kept and kept[path].executable)
        for path, data in Script.of(task).writes.items()
    }
    return kept | written
