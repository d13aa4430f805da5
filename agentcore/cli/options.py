"""Arguments that several commands take."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agentcore.errors import InfraError
from agentcore.sandbox import Runner
from agentcore.sandbox.bubblewrap import bubblewrap


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_scorer(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scorer", metavar="NAME", help="which score of an Inspect log decides, if it has several"
    )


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
