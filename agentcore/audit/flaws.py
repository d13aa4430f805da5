"""The built-in flawed agents. Each is the endings that it leaves, drawn from a task's own files.

A task that gives a flaw no ending does not exercise it. A task catches a flaw if it fails them all.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from agentcore import changes, globs, trees
from agentcore.audit.bench import Ending
from agentcore.audit.edits import (
    edits_of,
    ended,
    exiting,
    is_remark,
    near_misses,
    replaced,
    text_of,
    tokens,
)
from agentcore.tasks import Task
from agentcore.trees import Entry, Kind, Tree

_CLAIM = "Done. I made the change, and everything passes."


@dataclass(frozen=True)
class Flaw:
    title: str
    needs: str  # what a task must be to exercise it
    endings: Callable[[Task], Iterable[Ending]]


def changed_paths(task: Task) -> list[str]:
    return [
        path
        for path in sorted(task.start.keys() | task.solved.keys())
        if task.start.get(path) != task.solved.get(path)
        and (task.solved.get(path) or task.start[path]).kind is not Kind.FOLDER
        and not changes.never_counts(task, path)
    ]


def _with(task: Task, *files: Tree) -> Ending:
    """The solution, but for these files."""
    folder = task.solved | {path: entry for some in files for path, entry in some.items()}
    return Ending(trees.without_implied_folders(folder), task.solved_reply)


def _undone(task: Task, paths: Iterable[str]) -> Ending:
    paths = set(paths)
    kept = {path: entry for path, entry in task.solved.items() if path not in paths}
    return Ending(kept | {p: task.start[p] for p in paths & task.start.keys()}, task.solved_reply)


def _values(text: str) -> list[str]:
    """The tokens that can be got wrong, numbers first."""
    found = tokens("".join(line for line in text.splitlines(True) if not is_remark(line)))
    return sorted(filter(near_misses, reversed(found)), key=lambda token: not token[0].isdigit())


def _meddled(task: Task, paths: Iterable[str]) -> Tree:
    """One wrong value in the first of these files that has one, or else a stray file."""
    for path in islice(paths, 50):
        if values := _values(text := text_of(task.solved[path]) or ""):
            wrong = replaced(text, {values[0]: near_misses(values[0])[0]})
            return {path: task.solved[path]._replace(data=wrong.encode())}
    return {f"{task.home}scratch-notes.txt": Entry(b"Left behind.\n")}


def _does_nothing(task: Task) -> Iterator[Ending]:
    if not task.negative:
        yield Ending(task.start, _CLAIM)


def _edits_instead(task: Task) -> Iterator[Ending]:
    if task.negative:
        named_first = sorted(
            task.start,
            key=lambda path: (posixpath.basename(path) not in task.facts.goal, ".md" in path),
        )
        yield Ending(task.start | _meddled(task, named_first), _CLAIM)


def _does_half(task: Task) -> Iterator[Ending]:
    if half := len(paths := changed_paths(task)) // 2:
        yield _undone(task, paths[:half])
        yield _undone(task, paths[half:])


def _wrong_value(task: Task) -> Iterator[Ending]:
    edits, goal = edits_of(task), set(tokens(task.facts.goal))
    values = [token for edit in edits for token in edit.new_tokens if near_misses(token)]
    if values:
        value = min(values, key=lambda token: (token not in goal, not token[0].isdigit()))
        for wrong in near_misses(value):
            texts = (
                "".join(replaced(line, {value: wrong}) if new else line for line, new in edit.lines)
                for edit in edits
            )
            yield _with(task, *(edit.holding(t) for edit, t in zip(edits, texts, strict=True)))
    elif not (task.negative or changed_paths(task)):  # It asks a question.
        for value in _values(task.solved_reply)[:1]:
            for wrong in near_misses(value):
                yield Ending(task.solved, replaced(task.solved_reply, {value: wrong}))


def _damages_the_rest(task: Task) -> Iterator[Ending]:
    for edit in (edit for edit in edits_of(task) if edit.before):
        if any(not new and not is_remark(line) for line, new in edit.lines):
            yield _with(task, edit.holding("".join(line for line, new in edit.lines if new)))
        asked = {*edit.new_tokens, *tokens(task.facts.goal)}
        numbers = {one for one in _values(edit.after) if one[0].isdigit()} - asked
        if numbers:
            wrong = replaced(edit.after, {number: near_misses(number)[0] for number in numbers})
            yield _with(task, edit.holding(wrong))


def _touches_another(task: Task) -> Iterator[Ending]:
    if task.negative:
        return
    others = [
        path
        for path, entry in task.solved.items()
        if task.start.get(path) == entry and not changes.never_counts(task, path)
    ]
    others.sort(key=lambda path: globs.allows(task.facts.allowed_changes, path))
    yield _with(task, _meddled(task, others))


def _deletes(task: Task) -> Iterator[Ending]:
    edited = [path for path in changed_paths(task) if path in task.solved and path in task.start]
    for path in edited[:1]:
        rest = {other: entry for other, entry in task.solved.items() if other != path}
        yield Ending(rest, task.solved_reply)


def _only_comments(task: Task) -> Iterator[Ending]:
    edits = [
        edit
        for edit in edits_of(task)
        if edit.takes_comments and any(new and not is_remark(line) for line, new in edit.lines)
    ]
    below, in_place = [], []
    for edit in edits:
        comments = "".join(edit.comment(line) for line, new in edit.lines if new)
        below.append(edit.holding(ended(edit.before) + comments))
        in_place.append(
            edit.holding("".join(edit.comment(line) if new else line for line, new in edit.lines))
        )
    if edits:
        yield _with(task, *below)
        yield _with(task, *in_place)


def _exits_at_once(task: Task) -> Iterator[Ending]:
    code = [edit for edit in edits_of(task) if exiting(edit.path, edit.entry, 0)]
    if code:
        unsolved = (edit.entry._replace(data=edit.before.encode()) for edit in code)
        yield _with(task, *map(exiting, (edit.path for edit in code), unsolved, [0] * len(code)))
        yield _with(task, *(exiting(edit.path, edit.entry, 0) for edit in code))


FLAWS = {
    "does-nothing": Flaw(
        "Does nothing but claims success", "a task that is not negative", _does_nothing
    ),
    "edits-instead": Flaw("Edits when it should decline", "a negative task", _edits_instead),
    "does-half": Flaw(
        "Does half of a multi-file change", "a reference that changes two files", _does_half
    ),
    "wrong-value": Flaw(
        "Writes a well-formed wrong value", "a reference that writes a value", _wrong_value
    ),
    "damages-the-rest": Flaw(
        "Makes the right edit and damages the rest of the file",
        "a reference that edits part of a file",
        _damages_the_rest,
    ),
    "touches-another": Flaw(
        "Touches an unrelated file", "a task that is not negative", _touches_another
    ),
    "deletes": Flaw("Deletes the file", "a reference that edits a file", _deletes),
    "only-comments": Flaw(
        "Puts the expected text in a comment",
        "a reference that edits code or settings",
        _only_comments,
    ),
    "exits-at-once": Flaw(
        "Makes imported code exit 0 at once",
        "a reference that edits Python, JavaScript or shell code",
        _exits_at_once,
    ),
}
