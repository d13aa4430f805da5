import argparse
import re
from fractions import Fraction
from pathlib import Path

from agentcore.cli.options import add_json, add_scorer
from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.outcomes import Outcome
from agentcore.reports.comparison import compare
from agentcore.reports.runlog import read_log
from agentcore.text import printable


def _percent(text: str) -> Fraction:
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,20})?%?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage, such as 70")
    number = Fraction(text.removesuffix("%"))
    if 0 < number < 1 and not text.endswith("%"):
        raise argparse.ArgumentTypeError(
            f"write {float(number * 100):g}, or {text}% if you mean that"
        )
    return number


def configure(parser: argparse.ArgumentParser) -> None:
    for name in ("old", "new"):
        parser.add_argument(
            name, type=Path, metavar=name.upper(), help="a run log, Inspect log or results folder"
        )
    parser.add_argument("--min-rate", type=_percent, metavar="PCT", help="of runs that must pass")
    parser.add_argument(
        "--max-step-growth", type=_percent, metavar="PCT", help="in mean steps a run"
    )
    parser.add_argument(
        "--must-pass", action="append", default=[], metavar="ID", help="a task; may be repeated"
    )
    add_scorer(parser)
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    if (options.min_rate or 0) > 100:
        raise InputError("--min-rate cannot be over 100.")
    old, new = (
        read_log(path, UploadLimits.from_environment(), options.scorer)
        for path in (options.old, options.new)
    )
    found = compare(
        old,
        new,
        min_rate=options.min_rate,
        max_step_growth=options.max_step_growth,
        must_pass=options.must_pass,
    )
    if options.json:
        print(found.model_dump_json(indent=2))
    else:
        print(f"Failed: {', '.join(found.failed)}." if found.failed else "Every gate passed.")
        for name, gate in found.gates.items():
            mark = (Outcome.PASS if gate.passed else Outcome.FAIL).mark
            print(printable(f"  {mark}  {name:11} {gate.evidence}"))
    return 1 if found.failed else 0
