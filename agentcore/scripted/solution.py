"""The script that walks an agent through a task's reference solution."""

import posixpath

from agentcore import trees
from agentcore.gateway.conversation import ToolCall
from agentcore.gateway.finishing import without_goal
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


class Solution:
    def __init__(self, task: Task, unsolved: str = "") -> None:
        """`unsolved` says why the task's reference could not be had."""
        self._task = task
        self._unsolved = unsolved
        before = {path: entry.data for path, entry in task.start.items()}
        self.writes = {
            path: entry.data
            for path, entry in task.solved.items()
            if entry.kind is Kind.FILE and before.get(path) != entry.data
        }
        self.deletes = [path.rstrip("/") for path in task.facts.reference_deletes]
        self._unsure: dict[str, str] = {}  # by path, what a tool that may not fit answered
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

    def lacking_tool(self, final: Tree) -> str:
        """The script is to blame if all that went unwritten went through tools it guessed at."""
        wrong = [
            path
            for path, data in self.writes.items()
            if final.get(path, Entry()).data.splitlines() != data.splitlines()
        ]
        if not wrong or not self._unsure.keys() >= set(wrong):
            return ""
        return (
            f"The agent declares no tool that could write {wrong[0]}. The scripted model tried "
            f"{self._unsure[wrong[0]]}."
        )

    def walk(self, hands: Hands) -> Steps[None]:
        task = self._task
        if not mentions(text_of(hands.request.messages), task.facts.goal):
            raise Derailed("The first request did not hold the task's goal.")
        hands.prompt = without_goal(hands.prompt, task.facts.goal)
        if self._unsolved:
            raise Undrivable(f"The scripted model has no solution to follow. {self._unsolved}")
        if hands.steps < self.fewest_steps:
            raise Undrivable(f"The script needs {count(self.fewest_steps, 'step')}.")
        # A finishing tool's result may be sent back, which takes one call more.
        spare = max(hands.steps - self.fewest_steps - (Skill.FINISH in hands.tools), 0)
        readable = [
            path
            for path, entry in task.start.items()
            if entry.kind is Kind.FILE and path.startswith(task.home) and as_text(entry.data)
        ]
        reads = [path for path in readable if path in self.writes] or readable[:1]
        # These two may hold the system's own files, which are too many to list.
        crowded = task.facts.harbor and task.facts.harbor.workdir in ("/", "/root")
        if spare > len(reads) and hands.can(Skill.LIST) and not crowded:
            yield from self._list(hands)
        seen = {}
        for path in reads[:spare] if hands.can(Skill.READ) else ():
            seen[path] = yield from hands.use(Skill.READ, path=self._named(path))
            if not mentions(seen[path], task.start[path].data.decode()):
                raise hands.blame(
                    Skill.READ, f"Reading {path} did not give its content", seen[path]
                )
        for path in self.writes:
            skill, call = self._write(hands, path, seen.get(path, ""))
            result = yield from hands.ask(call)
            if not _surely_fits(hands, skill, path in task.start):
                self._unsure[path] = (
                    f"`{call.name}`, which answered “{shorten(result.strip(), 120)}”"
                )
        for path in self.deletes:
            yield from hands.use(Skill.DELETE, path=self._named(path))
        yield from hands.finish(task.solved_reply)

    def _named(self, path: str) -> str:
        """From the agent's working folder."""
        return posixpath.relpath(f"/{path}", f"/{self._task.home}")

    def _list(self, hands: Hands) -> Steps[None]:
        listing = yield from hands.use(Skill.LIST, path=".")
        start, home = self._task.start, self._task.home
        start = trees.subtree(start, home.rstrip("/")) if home else start
        tops = {path.partition("/")[0] for path in start if not path.startswith(".")}
        # A tool may list only files, or only one level, so any one name will do.
        has_files = any(name in start and start[name].kind is Kind.FILE for name in tops)
        if has_files and not any(mentions(listing, name) for name in tops):
            problem = hands.blame(Skill.LIST, "Listing the folder gave none of its files", listing)
            if isinstance(problem, Derailed):  # The script can do without a listing.
                raise problem

    def _write(self, hands: Hands, path: str, seen: str) -> tuple[Skill, ToolCall]:
        before = as_text(self._task.start.get(path, Entry()).data)
        data, path = self.writes[path], self._named(path)
        if (after := as_text(data)) is None:
            command = shell_command(Skill.WRITE, path, data)
            return Skill.SHELL, hands.call(Skill.SHELL, command=command, path=path)
        can_write, plain_edit = hands.can(Skill.WRITE), bool(before) and "\r" not in (before or "")
        if before is None or Skill.EDIT not in hands.tools or (can_write and not plain_edit):
            return Skill.WRITE, hands.call(Skill.WRITE, path=path, content=after)
        if "\r" not in seen and "\\r" not in seen:
            # An agent that read the file with its line ends changed will edit it so too.
            before, after = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
        old, new = replacement(before, after)
        return Skill.EDIT, hands.call(Skill.EDIT, path=path, old=old, new=new)


def _surely_fits(hands: Hands, skill: Skill, file_exists: bool) -> bool:
    """An edit tool need not create files, nor a create tool replace them, nor a shell redirect."""
    binding = hands.tools.get(skill)
    if not binding or binding.doubt or skill is Skill.SHELL:
        return False
    if file_exists:
        return "create" not in binding.tool.name.lower()
    said = binding.tool.description.lower()
    return skill is Skill.WRITE or ("creat" in said and "empty" in said)  # It says that it can.
