"""One reader for each container. They only list members; the collector judges them."""

import bz2
import gzip
import io
import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

from agentcore.archives.collector import CLUTTER_ALLOWANCE, Collector, is_clutter, too_large
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.trees import Entry, Kind, Tree

_TAR_STREAMS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".tar": lambda stream: stream,
    ".tar.gz": gzip.open,
    ".tgz": gzip.open,
    ".tar.bz2": bz2.open,
    ".tar.xz": lzma.open,
}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)


def read_upload(name: str, stream: IO[bytes], limits: UploadLimits) -> Tree:
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if size > limits.upload_mb * MB:
        raise upload_too_large(size, limits)
    if not size:
        raise InputError(f"{name} is empty. Save the file and upload it again.")
    collector = Collector(limits)
    lower = name.lower()
    tar_ending = next((ending for ending in _TAR_STREAMS if lower.endswith(ending)), None)
    try:
        if lower.endswith(".zip"):
            _read_zip(stream, collector)
        elif tar_ending:
            _read_tar(_Capped(_TAR_STREAMS[tar_ending](stream), limits), collector)
        elif lower.endswith((".rar", ".7z", ".gz", ".zst")):
            raise InputError(f"{name} is a kind of archive that cannot be read. Use .zip.")
        else:
            collector.add(name, Kind.FILE, size, 0, stream.read)
    except (*_DAMAGE, EOFError, OSError, ValueError, NotImplementedError, RecursionError) as error:
        raise InputError(
            f"{name} is a broken archive ({error}). Pack it afresh and upload it again."
        ) from None
    return collector.finish()


def upload_too_large(size: int, limits: UploadLimits) -> InputError:
    return InputError(
        f"This upload is {size / MB:.1f} MB, past the limit of {limits.upload_mb} MB. "
        "Leave out data, models and installed packages."
    )


def read_path(path: Path, limits: UploadLimits) -> Tree:
    try:
        if not path.is_dir():
            with path.open("rb") as stream:
                return read_upload(path.name, stream, limits)
        collector = Collector(limits)
        _read_folder(path, "", collector)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    return collector.finish()


def kind_of(mode: int) -> Kind:
    kinds = {0: Kind.FILE, stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.FOLDER}
    return (kinds | {stat.S_IFLNK: Kind.LINK}).get(stat.S_IFMT(mode), Kind.SPECIAL)


def _read_folder(folder: Path, prefix: str, collector: Collector) -> None:
    for child in folder.iterdir():
        if is_clutter(child.name):
            continue
        status = child.lstat()
        kind = kind_of(status.st_mode)
        read = partial(os.readlink, bytes(child)) if kind is Kind.LINK else child.read_bytes
        collector.add(prefix + child.name, kind, status.st_size, status.st_mode, read)
        if kind is Kind.FOLDER:
            _read_folder(child, f"{prefix}{child.name}/", collector)


def _read_zip(stream: IO[bytes], collector: Collector) -> None:
    def read(member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & 1:
            raise InputError("This zip has a password. Pack it again without one.")
        # The other methods cannot be stopped at a size while they unpack.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("This zip uses an unusual compression method. Use the default one.")
        with archive.open(member) as content:
            return content.read(member.file_size)

    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            mode = member.external_attr >> 16
            kind = Kind.FOLDER if member.filename.endswith(("/", "\\")) else kind_of(mode)
            collector.add(member.filename, kind, member.file_size, mode, partial(read, member))


class _Capped(io.RawIOBase):
    """Ends a compressed stream that unpacks without end, in headers or in skipped members."""

    def __init__(self, stream: IO[bytes], limits: UploadLimits) -> None:
        self._stream = stream
        self._limits = limits
        self._left = limits.unpacked_mb * MB * CLUTTER_ALLOWANCE // 2

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        self._left -= len(data)
        if self._left < 0:
            raise too_large(self._limits)
        return data


def _read_tar(stream: _Capped, collector: Collector) -> None:
    def read(member: tarfile.TarInfo) -> bytes:
        if member.issym():
            return os.fsencode(member.linkname)
        content = archive.extractfile(member)
        assert content
        return content.read()

    seen: dict[str, Entry | None] = {}
    with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8") as archive:
        for member in archive:
            if not member.islnk():
                kinds = {Kind.FILE: member.isreg(), Kind.FOLDER: member.isdir()}
                kinds[Kind.LINK] = member.issym()
                kind = next((kind for kind, holds in kinds.items() if holds), Kind.SPECIAL)
                size, reader = member.size, partial(read, member)
            elif first := seen.get(member.linkname):
                kind, size, reader = first.kind, len(first.data), partial(bytes, first.data)
            else:
                kind, size, reader = Kind.LINK, 0, partial(bytes)
            seen[member.name] = collector.add(member.name, kind, size, member.mode, reader)
    # A tar that was cut between two members looks whole; the compression's checksum knows better.
    while stream.read(MB):
        pass
