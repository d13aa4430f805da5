"""Lets tests that run as root start a command as an ordinary user too."""

import os
import sys
from pathlib import Path

from agentcore.runtimes import ensure_runtime

USERS = ["root", "ordinary"] if os.geteuid() == 0 else ["ordinary"]
_UNUSED_ID = 54321


def as_user(user, folder):
    """What to put before a command so that `user` runs it, with `folder` as their own."""
    if user == "root" or os.geteuid() != 0:
        return []
    os.chown(folder, _UNUSED_ID, _UNUSED_ID)
    cache = ensure_runtime().python.parent
    needed = {Path(__file__).parents[2], Path(sys.prefix), Path(sys.base_prefix), cache, folder}
    # Python may live under root's private home. In a mount namespace of this command's own, each
    # such folder is replaced by one that holds only what is needed. No real permission changes.
    words, replaced = ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL"], set()
    for path in sorted(path.resolve() for path in needed):
        for parent in reversed(path.parents):
            if any(map(parent.is_relative_to, replaced)):
                words += ["--dir", parent]
            elif not parent.stat().st_mode & 0o001:
                replaced.add(parent)
                words += ["--tmpfs", parent]
        words += ["--bind", path, path]
    return [
        *words,
        *("setpriv", f"--reuid={_UNUSED_ID}", f"--regid={_UNUSED_ID}", "--clear-groups"),
        *("--inh-caps=-all", "env", f"HOME={folder}", f"THRICE_CACHE={cache}"),
    ]
