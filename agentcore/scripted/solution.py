"""The script that walks an agent through a task's reference solution."""

import re

from agentcore.scripted.binding import Skill
from agentcore.scripted.edits import replacement
from agentcore.scripted.hands import (
    Derailed,
    Hands,
    Steps,
    Undrivable,
    mentions,
    shell_command,
    text_of,
)
from agentcore.tasks import Task
from agentcore.text import as_text, count, shorten
from agentcore.trees import Entry, Kind, Tree

_REFUSED = re.compile(
    r"error|not found|no such|not exist|cannot|can't|failed|ENOENT", re.IGNORECASE
)


class Solution:
    def __init__(self, task: Task) -> None:
        self._task = task
        before = {path: entry.data for path, entry in task.start.items()}
        self.writes = {
            path: entry.data
            for path, entry in task.solved.items()
            if entry.kind is Kind.FILE and before.get(path) != entry.data
        }
        self.deletes = [path.rstrip("/") for path in task.facts.reference_deletes]
        self.fewest_steps = len(self.writes) + len(self.deletes) + 1

    def folder(self) -> Tree:
        """As file tools leave it: they set content, but make no links, modes or empty folders."""
        kept = {
            path: entry for path, entry in self._task.start.items() if path in self._task.solved
        }
        return kept | {
            path: Entry(data, executable=path in kept and kept[path].executable)
            for path, data in self.writes.items()
        }

    def walk(self, hands: Hands) -> Steps[None]:
        task = self._task
        if not mentions(text_of(hands.request.messages), task.facts.goal):
            raise Derailed("The first request did not hold the task's goal.")
        # Words in the goal are not the agent's way of finishing.
        hands.prompt = hands.prompt.replace(task.facts.goal, "")
        if hands.steps < self.fewest_steps:
            raise Undrivable(f"The script needs {count(self.fewest_steps, 'step')}.")
        # A finishing tool's result may be sent back, which takes one call more.
        spare = max(hands.steps - self.fewest_steps - (Skill.FINISH in hands.tools), 0)
        readable = [
            path
            for path, entry in task.start.items()
            if entry.kind is Kind.FILE and as_text(entry.data)
        ]
        reads = [path for path in readable if path in self.writes] or readable[:1]
        if spare > len(reads) and hands.can(Skill.LIST):
            yield from self._list(hands)
        seen = {}
        for path in reads[:spare] if hands.can(Skill.READ) else ():
            seen[path] = yield from hands.use(Skill.READ, path=path)
            if not mentions(seen[path], task.start[path].data.decode()):
                raise hands.blame(
                    Skill.READ, f"Reading {path} did not give its content", seen[path]
                )
        # New files come last, so that a tool which cannot make one has been tried on the rest.
        for path in sorted(self.writes, key=lambda path: path not in task.start):
            result = yield from self._write(hands, path, seen.get(path, ""))
            if _may_be_lacking(hands, path in task.start) and _is_refusal(
                result, path, self.writes[path]
            ):
                raise Undrivable(
                    f"The agent declares no tool that could write {path}. The one that the "
                    f"scripted model tried answered “{shorten(result.strip(), 120)}”."
                )
        for path in self.deletes:
            yield from hands.use(Skill.DELETE, path=path)
        yield from hands.finish(task.solved_reply)

    def _list(self, hands: Hands) -> Steps[None]:
        listing = yield from hands.use(Skill.LIST, path=".")
        start = self._task.start
        tops = {path.partition("/")[0] for path in start if not path.startswith(".")}
        # A tool may list only files, or only one level, so any one name will do.
        has_files = any(name in start and start[name].kind is Kind.FILE for name in tops)
        if has_files and not any(mentions(listing, name) for name in tops):
            problem = hands.blame(Skill.LIST, "Listing the folder gave none of its files", listing)
            if isinstance(problem, Derailed):  # The script can do without a listing.
                raise problem

    def _write(self, hands: Hands, path: str, seen: str) -> Steps[str]:
        before = as_text(self._task.start.get(path, Entry()).data)
        after = as_text(self.writes[path])
        if after is None:
            command = shell_command(Skill.WRITE, path, self.writes[path])
            return hands.use(Skill.SHELL, command=command, path=path)
        can_write, plain_edit = hands.can(Skill.WRITE), bool(before) and "\r" not in (before or "")
        if before is None or Skill.EDIT not in hands.tools or (can_write and not plain_edit):
            return hands.use(Skill.WRITE, path=path, content=after)
        if "\r" not in seen and "\\r" not in seen:
            # An agent that read the file with its line ends changed will edit it so too.
            before, after = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
        old, new = replacement(before, after)
        return hands.use(Skill.EDIT, path=path, old=old, new=new)


def _may_be_lacking(hands: Hands, file_exists: bool) -> bool:
    """Whether a refusal to write could mean that we had the wrong tool for it."""
    tool = hands.tools.get(Skill.EDIT) or hands.tools.get(Skill.WRITE) or hands.tools[Skill.SHELL]
    return not file_exists or bool(tool.doubt) or "create" in tool.tool.name.lower()


def _is_refusal(result: str, path: str, content: bytes) -> bool:
    """Tools echo the path and content, and wrap results as `"error": null`; neither is an error."""
    own_words = re.sub(r"(?i)error\W{0,4}(null|none|false|\"\"|'')", "", result[:2000])
    echoed = f"{path} {content.decode(errors='replace')}".lower()
    return any(word.lower() not in echoed for word in _REFUSED.findall(own_words))
