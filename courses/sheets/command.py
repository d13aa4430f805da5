import argparse
import json
from pathlib import Path

from agentcore.errors import InputError
from agentcore.limits import MB
from agentcore.text import count
from courses.sheets.cells import LARGEST_MB
from courses.sheets.people import read_roster


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV or xlsx, from an LMS or typed")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def execute(options: argparse.Namespace) -> int:
    try:
        with options.file.open("rb") as file:
            roster = read_roster(options.file.name, file.read(LARGEST_MB * MB + 1))
    except OSError as error:
        raise InputError(f"{options.file} cannot be read: {error.strerror}.") from None
    if options.json:
        people = [person._asdict() for person in roster.people]
        print(json.dumps({"people": people, "left_out": roster.left_out}, indent=2))
        return 0
    rows: list[tuple[str, ...]] = [("Name", "Email", "Login", "Student ID", "Sections")]
    rows += [(name, email, *ids, ", ".join(some)) for email, name, *ids, some in roster.people]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"{count(len(roster.people), 'student')}.\n")
    print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), sep="\n")
    if roster.left_out:
        print(f"\nLeft out: {', '.join(roster.left_out)}.")
    return 0
