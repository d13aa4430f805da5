import argparse
import sys
from pathlib import Path

from agentcore.cli.options import add_json, add_scorer
from agentcore.limits import UploadLimits
from agentcore.reports.report import build_report
from agentcore.reports.runlog import read_log
from agentcore.reports.summary import summarise


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        type=Path,
        metavar="RUNS",
        help="JSON Lines, CSV, an Inspect log, or a results folder",
    )
    parser.add_argument(
        "--inspect", type=Path, metavar="DIR", help="also write the runs there as an Inspect log"
    )
    add_scorer(parser)
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    lines = read_log(options.runs, UploadLimits.from_environment(), options.scorer)
    if options.inspect:
        from agentcore.reports.inspect_logs.local import save_inspect_log

        print(f"Wrote {save_inspect_log(lines, options.runs, options.inspect)}", file=sys.stderr)
    report = build_report(lines)
    print(report.model_dump_json(indent=2) if options.json else summarise(report))
    return 0
