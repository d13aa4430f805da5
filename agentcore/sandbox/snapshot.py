"""Reads the folder that a run left. Its processes are gone, but its content is untrusted."""

import os
import stat

from agentcore.archives.readers import kind_of
from agentcore.trees import FOLDER, MAX_PATH_BYTES, Entry, Kind, Tree


def is_full(folder: int) -> bool:
    status = os.statvfs(folder)
    return status.f_bfree == 0 or status.f_ffree == 0


def snapshot(folder: int) -> Tree | None:
    """None if holes, hard links or depth make it more than its file system could really hold."""
    status = os.statvfs(folder)
    room = status.f_blocks * status.f_frsize
    tree: Tree = {}
    os.chmod(folder, 0o700)
    pending = [""]
    while pending:
        parent = pending.pop()
        # Every name on the way was seen to be a real folder, so no link is followed.
        listing = os.open(parent or ".", os.O_RDONLY | os.O_DIRECTORY, dir_fd=folder)
        try:
            names = os.listdir(listing)
        finally:
            os.close(listing)
        if parent and not names:
            tree[parent] = FOLDER
        for name in names:
            path = f"{parent}/{name}" if parent else name
            found = os.stat(path, dir_fd=folder, follow_symlinks=False)
            kind = kind_of(found.st_mode)
            room -= found.st_size if kind is Kind.FILE else 0
            if room < 0 or len(os.fsencode(path)) > MAX_PATH_BYTES:
                return None
            if kind in (Kind.FILE, Kind.FOLDER):
                # The run is the same user as we are, and may have locked us out.
                os.chmod(path, 0o700, dir_fd=folder)
            if kind is Kind.FOLDER:
                pending.append(path)
            elif kind is Kind.FILE:
                with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=folder), "rb") as file:
                    tree[path] = Entry(file.read(), kind, bool(found.st_mode & stat.S_IXUSR))
            elif kind is Kind.LINK:
                tree[path] = Entry(os.readlink(os.fsencode(path), dir_fd=folder), kind)
            else:
                tree[path] = Entry(kind=kind)
    return tree
