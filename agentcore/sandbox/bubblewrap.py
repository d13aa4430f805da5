"""Finds bubblewrap. Unlike the rest of the sandbox, this can be imported anywhere."""

import shutil
import sys

from agentcore.errors import InfraError


def bubblewrap() -> str:
    if sys.platform != "linux" or not (found := shutil.which("bwrap")):
        raise InfraError(
            "The sandbox needs Linux and bubblewrap. Install it with `apt install bubblewrap` or "
            "`dnf install bubblewrap`."
        )
    return found
