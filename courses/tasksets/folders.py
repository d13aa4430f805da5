"""A stored task set as the folders that an instructor reads, edits, compares and downloads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from agentcore import trees
from agentcore.changes import diff_of
from agentcore.errors import InputError
from agentcore.tasks.export import file_name, task_folder, yaml_file
from agentcore.tasks.upload import HARBOR_FILE
from agentcore.text import as_text, printable
from agentcore.trees import Entry, Kind, Tree
from courses.tasksets.models import Listing, TaskSetVersion

_MOST_FILES, _MOST_BYTES, _MOST_COMPARED = 300, 500_000, 50


def folder_of(listing: Listing) -> Tree:
    return task_folder(listing.revision.load(), listing.public)


def whole_set(version: TaskSetVersion) -> Tree:
    """It loads to the same version."""
    tree: Tree = {}
    plan = version.plan.model_dump(exclude_none=True)
    for listing in version.listings.select_related("revision"):
        task = listing.revision.load()
        tree |= trees.nested(task_folder(task, listing.public), file_name(task))
        plan["ignore"] = list(task.facts.ignore)
    return tree | {"plan.yaml": yaml_file(plan)}


@dataclass(frozen=True)
class File:
    path: str
    size: int
    text: str | None  # none if it is not text, or the page has no more room

    @property
    def rows(self) -> int:
        return min((self.text or "").count("\n") + 2, 30)


def files_of(folder: Tree) -> Iterator[File]:
    """The task's own file first, and its start last."""
    room = _MOST_BYTES
    paths = (path for path, entry in folder.items() if entry.kind is not Kind.FOLDER)
    first, last = ("task.yaml", "instruction.md"), ("start/", "environment/")
    order = sorted(paths, key=lambda path: (path not in first, path.startswith(last), path))
    for at, path in enumerate(order):
        entry = folder[path]
        fits = entry.kind is Kind.FILE and at < _MOST_FILES and len(entry.data) <= room
        text = as_text(entry.data) if fits else None
        room -= len(text or "")
        yield File(path, len(entry.data), text)


def edited(folder: Tree, posted: Mapping[str, str]) -> Tree:
    """A browser changes every line end, so a file keeps its own, and an untouched one its bytes."""
    result = dict(folder)
    for file in files_of(folder):
        typed = posted.get(f"text:{file.path}")
        if f"delete:{file.path}" in posted:
            del result[file.path]
        elif typed is not None and file.text is not None and _lines(typed) != _lines(file.text):
            text = _lines(typed).replace("\n", "\r\n" if "\r\n" in file.text else "\n")
            result[file.path] = folder[file.path]._replace(data=text.encode())
    if path := posted.get("new_path", "").strip():
        if path in result or "\0" in path:
            raise InputError(f"{printable(path)} cannot be added. Is it there already?")
        result[path] = Entry(_lines(posted.get("new_text", "")).encode())
    elif posted.get("new_text", "").strip():
        raise InputError("Give the new file a path.")
    start = {} if HARBOR_FILE in folder else {"start": trees.FOLDER}
    return trees.without_implied_folders(start | result)


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True)
class Difference:
    task: str
    what: str
    files: list[tuple[str, str, str]]  # each path, its diff, and a note in place of one


def differences(old: TaskSetVersion, new: TaskSetVersion) -> Iterator[Difference]:
    if old.plan != new.plan:
        plans = (yaml_file(one.plan.model_dump(exclude_none=True)).data for one in (old, new))
        yield Difference("The plan", "changed", [("plan.yaml", *diff_of(*plans))])
    before, after = (
        {listing.revision.name: listing for listing in one.listings.select_related("revision")}
        for one in (old, new)
    )
    room = _MOST_COMPARED
    for name in sorted(before.keys() | after.keys()):
        was, now = before.get(name), after.get(name)
        if not (was and now):
            yield Difference(name, "added" if now else "dropped", [])
        elif was.revision != now.revision:
            room -= 1
            yield Difference(
                name, "changed", _files(folder_of(was), folder_of(now)) if room >= 0 else []
            )
        elif was.public != now.public:
            yield Difference(name, "made public" if now.public else "made hidden", [])


def _files(old: Tree, new: Tree) -> list[tuple[str, str, str]]:
    paths = sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))
    diffs = {
        path: diff_of(old.get(path, Entry()).data, new.get(path, Entry()).data)
        for path in paths[:_MOST_COMPARED]
    }
    return [(path, printable(diff), note) for path, (diff, note) in diffs.items()]
