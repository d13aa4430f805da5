"""The folder that holds a site's database, files and keys."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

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
