"""Reads the folder that a run left. Its processes are gone, but its content is untrusted."""

import os
import stat
from pathlib import Path

from agentcore.archives.readers import kind_of
from agentcore.trees import FOLDER, MAX_PATH_BYTES, Entry, Kind, Tree


def snapshot(top: Path, room: int) -> Tree | None:
    """None if holes, hard links or depth make it more than `room` bytes could really hold."""
    tree: Tree = {}
    top.chmod(0o700)
    pending = [""]
    while pending:
        # Every name on the way was seen to be a real folder, so no link is followed.
        names = os.listdir(top / (parent := pending.pop()))
        if parent and not names:
            tree[parent] = FOLDER
        for name in names:
            path = f"{parent}/{name}" if parent else name
            found = (file := top / path).lstat()
            kind = kind_of(found.st_mode)
            room -= found.st_size if kind is Kind.FILE else 0
            if room < 0 or len(os.fsencode(path)) > MAX_PATH_BYTES:
                return None
            if kind in (Kind.FILE, Kind.FOLDER):
                # The run is the same user as we are, and may have locked us out.
                file.chmod(found.st_mode | (0o700 if kind is Kind.FOLDER else 0o400))
            if kind is Kind.FOLDER:
                pending.append(path)
            elif kind is Kind.FILE:
                tree[path] = Entry(file.read_bytes(), kind, bool(found.st_mode & stat.S_IXUSR))
            else:
                tree[path] = Entry(os.readlink(bytes(file)) if kind is Kind.LINK else b"", kind)
    return tree
