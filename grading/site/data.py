"""The folder that holds a site's database, files and keys."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import platformdirs


def data_folder(name: str = "thrice") -> Path:
    return Path(os.environ.get("THRICE_DATA") or platformdirs.user_data_dir(name)).absolute()


def kept_secret(path: Path, generate: Callable[[], str]) -> str:
    """Made on first use. Of processes that start together, all get the first one's."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(generate())
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


@contextmanager
def private_draft(path: Path) -> Iterator[IO[bytes]]:
    """A file of mode 600, which takes the path only once it is whole and on the disk."""
    descriptor, draft = tempfile.mkstemp(".part", ".thrice-", path.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
