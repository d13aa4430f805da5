"""The rules that every member of an upload passes, whatever it arrived in."""

import re
from collections.abc import Callable

from agentcore import trees
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.text import printable, shorten
from agentcore.trees import Entry, Kind, Tree

_CLUTTER = frozenset(
    "__MACOSX .DS_Store Thumbs.db desktop.ini .git .hg .svn .venv venv node_modules __pycache__ "
    ".pytest_cache .mypy_cache .ruff_cache .ipynb_checkpoints .idea".split()
)
# Clutter is free, but an archive must still be walked past it.
CLUTTER_ALLOWANCE = 10


def is_clutter(name: str) -> bool:
    return name in _CLUTTER or name.startswith("._")


# The bulk of a virtual environment, whatever its name. The rest goes once its pyvenv.cfg is seen.
_INSTALLED = re.compile(r"/(lib(64)?/python[\d.]+|Lib)/site-packages(/|$)")


def _refuse(name: str, problem: str) -> InputError:
    return InputError(f"{printable(shorten(name, 200))} {problem}")


class Collector:
    def __init__(self, limits: UploadLimits) -> None:
        self._limits = limits
        self._tree: Tree = {}
        self._members = self._files = self._bytes = 0

    def add(
        self, name: str, kind: Kind, size: int, mode: int, read: Callable[[], bytes]
    ) -> Entry | None:
        """Take one member. `read` is called only once its size is known to fit."""
        self._members += 1
        if self._members > self._limits.unpacked_files * CLUTTER_ALLOWANCE:
            raise self._too_many()
        path = self._path(name)
        if not path:
            return None
        if kind is Kind.SPECIAL:
            raise _refuse(path, "is a pipe, socket or device. Leave it out and upload again.")
        entry = trees.FOLDER
        if kind is not Kind.FOLDER:
            self._reserve(size)
            entry = Entry(read(), kind, kind is Kind.FILE and bool(mode & 0o100))
        if self._tree.setdefault(path, entry) != entry:
            raise _refuse(path, "is in the archive twice, with different content. Pack it afresh.")
        return entry

    def finish(self) -> Tree:
        environments = {
            path.rpartition("/")[0] for path in self._tree if path.endswith("/pyvenv.cfg")
        }
        self._tree = {
            path: entry
            for path, entry in self._tree.items()
            if not trees.lies_in_any(path, environments)
        }
        parents = trees.parents(self._tree)
        if len(parents | self._tree.keys()) > self._limits.unpacked_files * 2:
            raise self._too_many()
        for path, entry in self._tree.items():
            if path in parents and entry.kind is not Kind.FOLDER:
                raise _refuse(path, "is both a file and a folder in the archive. Pack it afresh.")
            if entry.kind is Kind.LINK and (
                not 0 < len(entry.data) <= trees.MAX_PATH_BYTES
                or b"\0" in entry.data
                or trees.leads_outside(self._tree, path)
            ):
                raise _refuse(path, "is a link that leaves the folder. Upload the file itself.")
        if not self._files:
            raise InputError("There are no files in this upload. Check what you packed.")
        return trees.without_implied_folders(self._tree)

    def _path(self, name: str) -> str:
        """The member's clean path, or nothing if it is clutter."""
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
        if ".." in parts or re.match(r"[/\\].|[A-Za-z]:[/\\]", name):
            raise _refuse(name, "is a path that leaves the folder. Pack from inside the folder.")
        if any(map(is_clutter, parts)):
            return ""
        path = "/".join(parts)
        if _INSTALLED.search(path):
            return ""
        if printable(path) != path or "\n" in path:
            raise _refuse(path, "has characters in its name that cannot be read. Rename it.")
        # Half the limit, so that the folder has room to be placed and worked in.
        if len(path.encode()) > trees.MAX_PATH_BYTES // 2 or any(
            len(part.encode()) > 255 for part in parts
        ):
            raise _refuse(path, "has too long a name. Shorten it.")
        return path

    def _reserve(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > self._limits.unpacked_files:
            raise self._too_many()
        if self._bytes > self._limits.unpacked_mb * MB:
            raise too_large(self._limits)

    def _too_many(self) -> InputError:
        return InputError(
            f"This upload holds more than the limit of {self._limits.unpacked_files:,} files. "
            "Leave out installed packages and build output."
        )


def too_large(limits: UploadLimits) -> InputError:
    return InputError(
        f"This upload unpacks to more than the limit of {limits.unpacked_mb} MB. "
        "Leave out data, models and installed packages."
    )
