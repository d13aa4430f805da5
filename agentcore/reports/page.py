"""A report as one HTML file, which needs no server and runs no script."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import jinja2

from agentcore.gateway.steps import steps_of
from agentcore.reports.report import Report, headline
from agentcore.reports.runlog import RunLine
from agentcore.runs.records import RunRecord
from agentcore.text import printable, shorten

_LONGEST_TEXT = 20_000  # The transcript files hold the rest.


def render_page(
    report: Report,
    lines: Sequence[RunLine],
    goals: Mapping[str, str],
    load: Callable[[str], RunRecord],
) -> str:
    pages = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: (
            printable(shorten(value, _LONGEST_TEXT)) if type(value) is str else value
        ),
    )
    return pages.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        report=report,
        headline=headline(report, report.trials),
        tasks=[(task, list(runs)) for task, runs in groupby(lines, lambda line: line.task)],
        goals=goals,
        load=load,
        steps_of=steps_of,
    )
