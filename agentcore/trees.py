"""A folder held in memory. Uploads, tasks and final folders never touch the host's disk."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Set
from enum import StrEnum
from typing import NamedTuple

MAX_PATH_BYTES = 1024


class Kind(StrEnum):
    FILE = "file"
    FOLDER = "folder"
    LINK = "link"
    SPECIAL = "special"


class Entry(NamedTuple):
    data: bytes = b""  # a file's content or a link's target
    kind: Kind = Kind.FILE
    executable: bool = False


FOLDER = Entry(kind=Kind.FOLDER)

# Keyed by relative POSIX path. Only an empty folder has an entry of its own.
Tree = dict[str, Entry]


def ancestors(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def lies_in(path: str, folder: str) -> bool:
    """Or is that folder."""
    return f"{path}/".startswith(f"{folder}/")


def lies_in_any(path: str, folders: Set[str]) -> bool:
    return not folders.isdisjoint([path, *ancestors(path)])


def parents(paths: Iterable[str]) -> set[str]:
    """Every folder that holds one of `paths`, at any depth."""
    found: set[str] = set()
    for path in paths:
        for parent in ancestors(path):
            if parent in found:
                break
            found.add(parent)
    return found


def all_paths(tree: Tree) -> set[str]:
    """With the folders that have no entry of their own."""
    return tree.keys() | parents(tree)


def folders(tree: Tree) -> set[str]:
    return parents(tree) | {path for path, entry in tree.items() if entry.kind is Kind.FOLDER}


def without_implied_folders(tree: Tree) -> Tree:
    implied = parents(tree)
    return {path: entry for path, entry in sorted(tree.items()) if path not in implied}


def subtree(tree: Tree, folder: str) -> Tree:
    prefix = f"{folder}/"
    return {path[len(prefix) :]: entry for path, entry in tree.items() if path.startswith(prefix)}


def unwrapped(tree: Tree, keep: Collection[str] = ()) -> Tree:
    """Without the folders that only wrap it, as an archive's top one does."""
    while len(tops := {path.partition("/")[0] for path in tree}) == 1:
        top = tops.pop()
        if top in tree or top in keep:
            break
        tree = subtree(tree, top)
    return tree


def nested(tree: Tree, folder: str) -> Tree:
    return {f"{folder}/{path}": entry for path, entry in tree.items()}


def digest(tree: Tree) -> str:
    hashed = hashlib.sha256()
    for path, entry in sorted(tree.items()):
        hashed.update(f"{path}\0{entry.kind}\0{entry.executable:d}\0{len(entry.data)}\0".encode())
        hashed.update(entry.data)
    return hashed.hexdigest()


def leads_outside(tree: Tree, link: str) -> bool:
    """Whether following `link` leaves the tree, resolved one name at a time as the kernel does."""
    here: list[str] = []
    remaining = link.split("/")[::-1]
    hops = 0
    while remaining:
        name = remaining.pop()
        if name == "..":
            if not here:
                return True
            here.pop()
        elif name not in ("", "."):
            here.append(name)
            entry = tree.get("/".join(here))
            if entry and entry.kind is Kind.LINK:
                hops += 1
                if hops > 8 or entry.data.startswith(b"/") or entry.data.count(b"/") > 32:
                    return True
                here.pop()
                remaining += entry.data.decode(errors="surrogateescape").split("/")[::-1]
    return False


def runnable(script: Entry) -> Entry:
    """A script as a Windows editor saved it, made fit for a shell. Binaries stay as they are."""
    data = script.data
    if b"\0" not in data:
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return Entry(data, executable=True)
