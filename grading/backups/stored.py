"""The stored files that a snapshot needs, while the site goes on adding and erasing them."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.apps.registry import Apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from agentcore.errors import InfraError

# Not the draft of an upload, nor whatever else shares the bucket.
NAME = re.compile(r"[0-9a-f]{2}/([0-9a-f]{64})\.zip")
# Every file is copied whatever names it. These columns only show when one is missing.
_WITNESSES = {"grading.Submission": "digest", "courses.Listing": "revision__digest"}


class Erased(Exception):
    """A file has gone that the snapshot's rows may name."""


@contextmanager
def _using_storage() -> Iterator[None]:
    try:
        yield
    except Erased:
        raise
    except Exception as error:  # Each storage raises its own.
        raise InfraError(
            f"The site's files cannot be used ({error}). Check STORAGE_URL, or without it the "
            "disk and owner of THRICE_DATA, and try again."
        ) from error


class Inventory:
    """Every file that has been seen, in a temporary database so that memory stays flat."""

    def __init__(self) -> None:
        self._seen = sqlite3.connect("")
        self._seen.execute("CREATE TABLE seen (digest PRIMARY KEY, name) WITHOUT ROWID")

    def close(self) -> None:
        self._seen.close()

    def look(self) -> None:
        with _using_storage():
            for folder in default_storage.listdir("")[0]:
                names = default_storage.listdir(folder)[1] if len(folder) == 2 else []
                found = filter(None, (NAME.fullmatch(f"{folder}/{name}") for name in names))
                pairs = ((one[1], one[0]) for one in found)
                self._seen.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", pairs)

    def lacking(self, apps: Apps) -> set[str]:
        """The digests of uploads and tasks that have a row and were not seen."""
        return {
            digest
            for label, column in _WITNESSES.items()
            for digest in apps.get_model(label).objects.values_list(column, flat=True).iterator()
            if digest
            and not self._seen.execute("SELECT 1 FROM seen WHERE digest = ?", [digest]).fetchone()
        }

    def contents(self) -> Iterator[tuple[str, bytes]]:
        for (name,) in self._seen.execute("SELECT name FROM seen"):
            yield name, _read(name)


@_using_storage()
def _read(name: str) -> bytes:
    try:
        with default_storage.open(name) as file:
            return bytes(file.read())
    except Exception:
        if default_storage.exists(name):
            raise
        raise Erased from None


@_using_storage()
def put(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))
