"""What a run did to its folder."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from agentcore import globs, trees
from agentcore.tasks import Task
from agentcore.text import as_text, printable, shared_ends, shorten
from agentcore.trees import Entry, Kind, Tree

_ALWAYS_IGNORED = frozenset({"__pycache__", ".git", ".pytest_cache", ".mypy_cache", ".ruff_cache"})
_MOST_DIFFS, _MOST_DIFF_LINES, _MOST_LISTED = 30, 1000, 200


class Change(BaseModel, frozen=True):
    path: str
    action: Literal["added", "changed", "removed"]
    allowed: bool
    diff: str = ""
    note: str = ""  # why there is no diff


@dataclass(frozen=True)
class Inspection:
    changes: list[Change]  # forbidden ones first, and cut short if there are very many
    forbidden: list[str]
    own_logs: list[str]  # what only the agent's `ignore` left out
    folder: Tree  # without what is ignored


def inspect(task: Task, final: Tree, agent_ignores: Sequence[str] = ()) -> Inspection:
    # A pattern must name something: `*` would switch off the rule against adding files.
    agent_ignores = [one for one in agent_ignores if re.search(r"\w\w", re.sub(r"\[.*\]", "", one))]

    # An agent may hide its own logs, but nothing that belongs to the task.
    added = final.keys() - task.start.keys() - task.solved.keys()
    own_logs = {path for path in added if globs.ignores(agent_ignores, path)}

    def ignored(path: str) -> bool:
        return never_counts(task, path) or path in own_logs

    start_folders, final_folders = trees.folders(task.start), trees.folders(final)
    kept = {path: entry for path, entry in final.items() if not ignored(path)}
    # A folder that was filled or emptied has not itself changed.
    same_folders = start_folders & final_folders
    touched = {
        path: globs.allows(task.facts.allowed_changes, path)
        for path in (task.start.keys() | kept.keys()) - same_folders
        if task.start.get(path) != kept.get(path) and not ignored(path)
    }
    ordered = sorted(touched, key=lambda path: (touched[path], path))
    changes = [
        _describe(path, task.start.get(path), kept.get(path), touched[path], at < _MOST_DIFFS)
        for at, path in enumerate(ordered[:_MOST_LISTED])
    ]
    folders = {path: trees.FOLDER for path in same_folders if not ignored(path)}
    return Inspection(
        changes,
        [printable(path) for path in ordered if not touched[path]],
        [printable(path) for path in sorted(own_logs)[:_MOST_LISTED]],
        trees.without_implied_folders(folders | kept),
    )


def never_counts(task: Task, path: str) -> bool:
    return not _ALWAYS_IGNORED.isdisjoint(path.split("/")) or globs.ignores(task.facts.ignore, path)


def _describe(
    path: str, before: Entry | None, after: Entry | None, allowed: bool, with_diff: bool
) -> Change:
    diff = note = ""
    old, new = before or Entry(), after or Entry()
    shown = new if after else old
    if shown.kind is Kind.LINK:
        note = f"a link to {shorten(shown.data.decode(errors='replace'), 200)}"
    elif shown.kind is not Kind.FILE:
        note = "an empty folder" if shown.kind is Kind.FOLDER else "a pipe or socket"
    elif old.data == new.data:
        note = "only its run permission" if before and after else "an empty file"
    elif with_diff:
        diff, note = diff_of(old.data, new.data)
    return Change(
        path=printable(path),
        action="removed" if not after else "changed" if before else "added",
        allowed=allowed,
        diff=printable(diff),
        note=printable(note),
    )


def diff_of(before: bytes, after: bytes) -> tuple[str, str]:
    """The diff, or a note on why there is none."""
    size = f"{len(before):,} to {len(after):,} bytes"
    if max(len(before), len(after)) > 1_000_000:
        return "", f"too large to show, {size}"
    old_text, new_text = as_text(before), as_text(after)
    if old_text is None or new_text is None:
        return "", f"not text, {size}"
    old, new = old_text.splitlines(), new_text.splitlines()
    if old == new:
        return "", "only its line ends"
    head, tail = shared_ends(old, new)
    # Comparing takes more than linear time, and the agent chose the content.
    if max(len(old), len(new)) - head - tail > _MOST_DIFF_LINES:
        return "", f"too many changed lines to show, {size}"
    skip, keep = max(head - 3, 0), max(tail - 3, 0)
    old, new = old[skip : len(old) - keep], new[skip : len(new) - keep]
    lines = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        lines.append(f"@@ line {skip + group[0][3] + 1} @@")
        for tag, old_from, old_to, new_from, new_to in group:
            mark = " " if tag == "equal" else "-"
            lines += [mark + line for line in old[old_from:old_to]]
            lines += [f"+{line}" for line in new[new_from:new_to] if tag != "equal"]
    return "\n".join(shorten(line, 500) for line in lines), ""
