"""Finds task files, and the paths that they name, in an uploaded tree."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from agentcore import documents, trees
from agentcore.errors import InputError
from agentcore.limits import MB
from agentcore.trees import Kind, Tree

TASK_FILES = ("task.yaml", "task.yml", "task.json")
HARBOR_FILE, LABELS_FILE = "task.toml", "thrice.yaml"
CHECK_FILES = ("check.py", "check.sh", "check")
PLAN_FILES = ("plan.yaml", "plan.yml")


class Source(NamedTuple):
    where: str
    folder: str
    inline: bool = False
    fields: Any = None
    problem: str = ""

    @property
    def document(self) -> str:
        return self.where.partition(", task ")[0]

    @property
    def is_harbor(self) -> bool:
        return not self.inline and posixpath.basename(self.where).lower() == HARBOR_FILE


def inline_sources(path: str, given: Any) -> Iterator[Source]:
    for number, fields in enumerate(given if isinstance(given, list) else [given], 1):
        if fields is None:
            continue
        where = f"{path}, task {number}"
        if task_id := _id_in(fields):
            yield Source(where, f"{posixpath.dirname(path)}/{task_id}", True, fields)
        else:
            yield Source(
                where, path, problem=f"{where}: a task in a list needs an `id` and a `goal`."
            )


def _id_in(fields: Any) -> str:
    pairs = fields.items() if isinstance(fields, dict) else ()
    found = next((value for name, value in pairs if name.strip().lower() == "id"), "")
    return str(found) if isinstance(found, str | int) else ""


class Upload:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.bytes_taken = 0
        self.taken: set[str] = set()
        self._paths = sorted(tree)
        self._folders = trees.folders(tree)
        self._folder_list = sorted(self._folders)
        self._by_lower_case = {path.lower(): path for path in (*self._folders, *tree)}

    def parse(self, path: str) -> Any:
        return documents.parse(path, self.tree[path].data)

    def find_documents(self) -> tuple[list[Source], list[str]]:
        """Task files and plans. What lies inside a task's own folders is only its content."""
        tasks: dict[str, Source] = {}
        plans = []
        for path in sorted(self.tree, key=lambda path: path.count("/")):
            folder, name = posixpath.split(path)
            known = name.lower() in TASK_FILES + PLAN_FILES or self._is_harbor_file(folder, name)
            if not known or self._is_content(folder, tasks):
                continue
            if name.lower() in PLAN_FILES:
                plans.append(path)
            else:
                twice = f"{folder} has more than one task file. Keep one." * (folder in tasks)
                tasks[folder] = Source(path, folder, problem=twice)
        above_tasks = trees.parents(source.where for source in tasks.values())
        own = [path for path in plans if posixpath.dirname(path) in above_tasks]
        inline = [path for path in plans if re.search(rb"(?mi)^tasks?:", self.tree[path].data)]
        return [tasks[folder] for folder in sorted(tasks)], sorted({*own, *inline}) or plans

    def json_tasks(self, owned: Collection[str]) -> Iterator[Source]:
        """Those in JSON files of any name: a task, a list of them, or `{"tasks": [...]}`."""
        for path in self._paths:
            folder, name = posixpath.split(path)
            data = self.tree[path].data
            if not name.lower().endswith(".json") or folder in owned or len(data) > MB:
                continue
            keys = set(re.findall(rb'"(checks|input|goal)"\s*:', data.replace(b"\0", b"").lower()))
            if b"checks" not in keys or len(keys) < 2 or self._is_content(folder, owned):
                continue
            try:
                document = self.parse(path)
            except InputError:
                yield Source(path, path)  # Loading it says what is wrong.
                continue
            if isinstance(document, list) or "tasks" in document:
                listed = document if isinstance(document, list) else document["tasks"]
                # With no ids at all it is something else, such as a student's own results.
                if not isinstance(listed, list) or any(map(_id_in, listed)):
                    yield from inline_sources(path, listed)
            elif "checks" in map(str.lower, document):
                own = self.find(folder, "start") and folder
                named = f"{folder}/{_id_in(document) or name[:-5]}"
                yield Source(path, own or named, True, {"id": name[:-5]} | document)

    def _is_harbor_file(self, folder: str, name: str) -> bool:
        """Other programs have a task.toml too."""
        return (
            name.lower() == HARBOR_FILE
            and not self.find(folder, *TASK_FILES)
            and bool(self.find(folder, "instruction.md", "environment", "tests/test.sh", "steps"))
        )

    @staticmethod
    def _is_content(folder: str, tasks: Collection[str]) -> bool:
        return any(parent in tasks for parent in trees.ancestors(folder)) or any(
            name in ("start", "reference", "checks") for name in folder.split("/")[2:]
        )

    def unclaimed_folders(self, start_name: str, *beside: str) -> list[str]:
        """Those with parts of a task that no task used, as when a task file is misnamed."""
        starts = (path for path in self._folder_list if posixpath.basename(path) == start_name)
        return [
            posixpath.dirname(start)
            for start in starts
            if not trees.lies_in_any(start, self.taken)
            and self.find(posixpath.dirname(start), *beside)
        ]

    def folders_in(self, folder: str) -> list[str]:
        first, end = (bisect_left(self._folder_list, folder + after) for after in "/0")
        return [path for path in self._folder_list[first:end] if posixpath.dirname(path) == folder]

    def find(self, folder: str, *names: str) -> str | None:
        for name in names:
            path = posixpath.normpath(f"{folder}/{name}")
            if path in self.tree or path in self._folders:
                return path
            if found := self._by_lower_case.get(path.lower()):
                return found
        return None

    def locate(self, source: Source, field: str, named: str | None, *usual: str) -> str | None:
        """A named path is tried from the task's folder, then from each folder above it."""
        if named is None:
            return self.find(source.folder, *usual)
        for folder in (source.folder, *trees.ancestors(source.folder), "."):
            if not named.startswith("/") and (found := self.find(folder, named)):
                return found
        raise InputError(f"{source.where}: `{field}` names {named}, which is not in the upload.")

    def take(self, source: Source, folder: str | None) -> Tree:
        if folder is None:
            return {}
        if folder not in self._folders:
            raise InputError(f"{source.where}: {folder} must be a folder.")
        self.taken.add(folder)
        # "0" follows "/", so the slice is all that lies in the folder.
        first, end = (bisect_left(self._paths, folder + after) for after in "/0")
        taken = {path[len(folder) + 1 :]: self.tree[path] for path in self._paths[first:end]}
        self.bytes_taken += sum(len(entry.data) + 1024 for entry in taken.values())
        for path, entry in taken.items():
            if entry.kind is Kind.LINK and trees.leads_outside(taken, path):
                raise InputError(f"{folder}/{path} is a link that leaves {folder}. Copy the file.")
        return taken
