"""The zip in which a tree that was already accepted is stored and downloaded."""

import io
import stat
import zipfile

from agentcore.archives.readers import kind_of
from agentcore.trees import Entry, Kind, Tree

_MODES = {
    Kind.FILE: stat.S_IFREG | 0o644,
    Kind.FOLDER: stat.S_IFDIR | 0o755,
    Kind.LINK: stat.S_IFLNK | 0o777,
}


def pack(tree: Tree) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, entry in sorted(tree.items()):
            member = zipfile.ZipInfo(f"{path}/" if entry.kind is Kind.FOLDER else path)
            member.external_attr = (_MODES[entry.kind] | 0o111 * entry.executable) << 16
            archive.writestr(member, entry.data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


def unpack(packed: bytes) -> Tree:
    """No limits apply: what was accepted once must open whatever the limits are today."""
    tree: Tree = {}
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        for member in archive.infolist():
            mode = member.external_attr >> 16
            kind = kind_of(mode)
            executable = kind is Kind.FILE and bool(mode & 0o100)
            tree[member.filename.rstrip("/")] = Entry(archive.read(member), kind, executable)
    return tree
