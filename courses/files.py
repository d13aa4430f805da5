"""Stored trees, named by their content."""

import os
import tempfile
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import FileSystemStorage, default_storage

from agentcore import archives, trees
from agentcore.errors import InfraError
from agentcore.trees import Tree


class DurableStorage(FileSystemStorage):
    """A saved file is whole and on the disk, so a receipt can follow it."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # The same name means the same content.

    def _save(self, name: str, content: "File[Any]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent)
        try:
            with open(descriptor, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(descriptor)
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
        for folder in path.parents[:2]:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name


def _name(digest: str) -> str:
    return f"{digest[:2]}/{digest}.zip"


def store_tree(tree: Tree) -> str:
    """Call it before the transaction that names the digest, so no row ever lacks its file."""
    digest = trees.digest(tree)
    default_storage.save(_name(digest), ContentFile(archives.pack(tree)))
    return digest


def open_stored(digest: str) -> "File[Any]":
    return default_storage.open(_name(digest))


def delete_stored(digest: str) -> None:
    default_storage.delete(_name(digest))


class StorageDown(InfraError):
    """No file can be read for now, which is no fault of the work that wanted one."""


def load_tree(digest: str) -> Tree:
    try:
        with open_stored(digest) as file:
            packed = file.read()
    except FileNotFoundError:
        raise
    except Exception as error:  # Each storage raises its own.
        raise StorageDown(f"The storage cannot be read: {error}") from error
    return archives.unpack(packed)
