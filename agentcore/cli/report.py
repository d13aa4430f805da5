import argparse
from pathlib import Path

from agentcore.cli.options import add_json
from agentcore.limits import UploadLimits
from agentcore.reports.report import build_report
from agentcore.reports.runlog import read_log
from agentcore.reports.summary import summarise


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", type=Path, metavar="RUNS", help="JSON Lines, CSV, or a results folder"
    )
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    report = build_report(read_log(options.runs, UploadLimits.from_environment()))
    print(report.model_dump_json(indent=2) if options.json else summarise(report))
    return 0
