"""A backup's file: a tar, under a gzip whose checksum covers all of it.

Every later Thrice must read what this one writes. In order, it holds:

    manifest.json   the format, the time and the migrations
    keys.env        the two keys, as lines for an environment file
    rows/TABLE/N    JSON Lines: the names of the columns, and then some rows
    sequences.json  the last id that each table gave out
    files/NAME      the stored files
    totals.json     how many rows and files came before
"""

import gzip
import io
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from pydantic import BaseModel, ValidationError

from agentcore.errors import InputError

FORMAT = 1
MANIFEST, KEYS, SEQUENCES, TOTALS = "manifest.json", "keys.env", "sequences.json", "totals.json"
ROWS, FILES = "rows/", "files/"
Members = Iterator[tuple[str, bytes]]


class _Versioned(BaseModel):
    format: int = FORMAT


class Manifest(_Versioned):
    taken_at: datetime
    migrations: list[tuple[str, str]]


class Totals(BaseModel):
    rows: int = 0
    files: int = 0

    def __str__(self) -> str:
        return f"{self.rows:,} rows and {self.files:,} files"


class Damaged(InputError):
    def __init__(self, path: Path, why: object) -> None:
        super().__init__(
            f"{path} is cut short, damaged or not a Thrice backup ({why}). Copy it again, or use "
            "an earlier backup."
        )


class TooNew(InputError):
    def __init__(self, what: str, sign: str) -> None:
        super().__init__(
            f"{what} comes from a newer Thrice: it has {sign}, which this one does not know. "
            "Upgrade Thrice here, and try again."
        )


def _forget_members(tar: tarfile.TarFile) -> None:
    """It would otherwise keep a header in memory for every file."""
    tar.members.clear()  # type: ignore[attr-defined]


def write(file: IO[bytes], members: Members) -> None:
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as tar:
        for name, content in members:
            header = tarfile.TarInfo(name)
            header.size, header.mode, header.mtime = len(content), 0o600, int(time.time())
            tar.addfile(header, io.BytesIO(content))
            _forget_members(tar)


@contextmanager
def read(path: Path) -> Iterator[tuple[Manifest, bytes, Members]]:
    """Its manifest, its keys and the rest, once all of it has matched its checksum."""
    try:
        file = gzip.GzipFile(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Name a backup file.") from None
    with file:
        members = _members(file, path)
        name, content = next(members, ("", b""))
        if name != MANIFEST:
            raise Damaged(path, f"it does not begin with {MANIFEST}")
        try:
            if (found := _Versioned.model_validate_json(content).format) > FORMAT:
                raise TooNew(str(path), f"format {found}")
            manifest = Manifest.model_validate_json(content)
        except ValidationError:
            raise Damaged(path, f"its {MANIFEST} is of another kind") from None
        name, keys = next(members, ("", b""))
        if name != KEYS:
            raise Damaged(path, f"it lacks {KEYS}")
        yield manifest, keys, members


def _members(file: gzip.GzipFile, path: Path) -> Members:
    try:
        while file.read(2**20):  # The checksum is compared at the end.
            pass
        file.rewind()
        with tarfile.TarFile(fileobj=file) as tar:
            while header := tar.next():
                if header.isfile() and (content := tar.extractfile(header)):
                    yield header.name, content.read()
                _forget_members(tar)
    except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
        raise Damaged(path, error) from None
