"""`thrice backup`."""

import argparse
import os
from datetime import UTC, datetime
from pathlib import Path

from agentcore.errors import InfraError, InputError
from grading.site.commands.setup import stop_as_if_interrupted, using_site


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("to", type=Path, help="a new file, or a folder to put a dated one in")


def execute(options: argparse.Namespace) -> int:
    path: Path = options.to
    if os.path.isdir(path):
        path /= f"thrice-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.tar.gz"
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and a backup replaces nothing. Name a new file.")
    if not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):
        raise InputError(f"{path.parent} is not a folder that you can write to. Name one that is.")
    stop_as_if_interrupted()
    with using_site():
        from grading.backups.saving import save

        try:
            totals = save(path)
        except OSError as error:
            raise InfraError(
                f"{path} cannot be written: {error.strerror}. Make room, or name another folder."
            ) from None
    print(f"Saved {totals} in {path}\nIt holds the site's keys and hidden tasks: keep it private.")
    return 0
