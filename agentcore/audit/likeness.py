"""Finds the tasks of a set that repeat, or nearly repeat, another."""

import hashlib
import re
from collections.abc import Sequence
from itertools import islice

from agentcore import trees
from agentcore.audit.edits import edits_of
from agentcore.stats import jaccard
from agentcore.tasks import Task
from agentcore.trees import Kind, Tree

_ALIKE_GOALS, _ALIKE_CHANGES = 0.75, 0.5
_MOST_WORDS = 300


def fingerprint(task: Task) -> str:
    """The same for copies: the goal, start and reference, whatever their case or line ends."""
    goal = " ".join(task.facts.goal.casefold().split()).rstrip(".!")
    return hashlib.sha256(f"{goal}\0{_files(task)}".encode()).hexdigest()


def near_matches(tasks: Sequence[Task]) -> dict[str, str]:
    """For each task that is much like an earlier one, that one. Values do not tell tasks apart."""
    near: dict[str, str] = {}
    by_files: dict[str, str] = {}
    distinct: list[tuple[Task, set[str], set[str]]] = []
    for task in tasks:
        goal = _words(task.facts.goal)
        change = _words(" ".join(t for e in edits_of(task) for t, new in e.lines if new))
        alike = (
            other.id
            for other, its_goal, its_change in distinct
            if jaccard(goal, its_goal) >= _ALIKE_GOALS
            and jaccard(change, its_change) >= _ALIKE_CHANGES
        )
        same_work = by_files.setdefault(_files(task), task.id) if change else task.id
        if match := next(alike, None) or (same_work != task.id and same_work):
            near[task.id] = match
        else:
            distinct.append((task, goal, change))
    return near


def _files(task: Task) -> str:
    def plain(tree: Tree) -> Tree:
        return {
            path: trees.Entry(entry.data.replace(b"\r\n", b"\n").strip())
            for path, entry in tree.items()
            if entry.kind is not Kind.FOLDER
        }

    return trees.digest(plain(task.start)) + trees.digest(plain(task.solved))


def _words(text: str) -> set[str]:
    found = re.finditer(r"[^\W\d_]+", text.casefold())
    return {word[0] for word in islice(found, _MOST_WORDS)}
