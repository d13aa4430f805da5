"""Reads what people hand in (a file, a folder, a zip or a tar) into a tree."""

from agentcore.archives.readers import read_path, read_upload
from agentcore.archives.storage import pack, unpack

__all__ = ["pack", "read_path", "read_upload", "unpack"]
