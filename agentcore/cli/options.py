"""Arguments that several commands take."""

import argparse
import os


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def busy_jobs() -> int:
    """How many jobs keep the cores busy when none waits for a provider."""
    return 3 * (os.cpu_count() or 1)
