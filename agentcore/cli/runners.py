"""Where a command runs code: in the sandbox, unless it is told not to."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentcore.errors import InfraError
from agentcore.sandbox import Runner
from agentcore.sandbox.bubblewrap import bubblewrap


def add_no_sandbox(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run with your own access to this computer; only for code that you trust",
    )


@contextmanager
def open_runner(options: argparse.Namespace, *private: Path) -> Iterator[Runner]:
    if options.no_sandbox:
        from agentcore.unconfined import Unconfined

        if sys.platform == "win32":
            print(
                "The server runs Linux. Shell commands and line ends may differ here.",
                file=sys.stderr,
            )
        yield Unconfined()
        return
    try:
        bubblewrap()
    except InfraError as error:
        raise InfraError(f"{error} To run your own code without it, add --no-sandbox.") from None
    from agentcore.sandbox.host import Sandbox

    with Sandbox(private) as sandbox:
        yield sandbox


def busy_jobs(options: argparse.Namespace) -> int:
    """How many jobs keep the cores busy. Without the sandbox, waiting for a core counts as time."""
    return (os.cpu_count() or 1) * (1 if options.no_sandbox else 3)
