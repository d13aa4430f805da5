import re
from collections.abc import Sequence
from math import ceil
from typing import Any

from django import template
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString

from agentcore.reports.report import Tally, TaskResult
from agentcore.text import printable
from grading.gradebook.selection import Distribution

register = template.Library()


@register.simple_tag
def interval_bar(tally: Tally) -> SafeString | str:
    """The 95% interval on an axis from 0 to 100%, with a dot at the rate."""
    if not tally.interval:
        return ""
    low, high = tally.interval
    rate = tally.tasks_passed / tally.tasks
    return format_html(
        '<svg class="interval" role="img" aria-label="{label}"><title>{label}</title>'
        '<line class="axis" x1="0" x2="100%" y1="50%" y2="50%"/>'
        '<line class="tick" x1="50%" x2="50%" y1="20%" y2="80%"/>'
        '<line class="range" x1="{low}" x2="{high}" y1="50%" y2="50%"/>'
        '<circle cx="{rate}" cy="50%" r="5"/></svg>',
        label=f"{rate:.0%}, with a 95% interval of {low:.0%} to {high:.0%}",
        low=f"{low:.1%}",
        high=f"{high:.1%}",
        rate=f"{rate:.1%}",
    )


@register.filter
def diff_lines(diff: str) -> list[tuple[str, str]]:
    looks = {"+": "added", "-": "removed", "@": "place"}
    return [(looks.get(line[:1], "same"), line) for line in diff.split("\n")]


@register.simple_tag
def histogram(distribution: Distribution) -> SafeString:
    counts, tallest = distribution.counts, max(distribution.counts)
    width = 100 // len(counts)
    bars = format_html_join(
        "",
        '<rect x="{}%" width="{}%" y="{}" height="{}"/><text x="{}%" y="{}">{}</text>',
        (
            (at * width + 0.5, width - 1, 64 - height, height, (at + 0.5) * width, 61 - height, n)
            for at, n in enumerate(counts)
            if (height := ceil(48 * n / tallest))
        ),
    )
    label = ", ".join(f"{n} from {at * width}%" for at, n in enumerate(counts) if n)
    return format_html(
        '<svg class="histogram" role="img" aria-label="Grades: {}">{}</svg>', label, bars
    )


@register.simple_tag(takes_context=True)
def sortable(context: Any, label: str, key: str, suffix: object = "") -> SafeString:
    """A column's heading, as a link that sorts by it, or turns that order round."""
    key, asked = f"{key}{suffix}", context["request"].GET.copy()
    arrow = {key: " ▲", f"-{key}": " ▼"}.get(asked.get("sort"), "")
    asked["sort"] = f"-{key}" if asked.get("sort") == key else key
    asked.pop("page", None)
    return format_html('<a href="?{}">{}</a>{}', asked.urlencode(), label, arrow)


@register.filter
def heat_cells(results: Sequence[TaskResult | None]) -> SafeString:
    """Here and not in the template, which takes several times as long over a page's thousands."""
    return SafeString("".join(map(_heat_cell, results)))


def _heat_cell(result: TaskResult | None) -> str:
    if not (result and result.decided):
        return f"<td>{'?' if result else ''}</td>"
    passed, runs = result.passed, result.decided
    shade = 4 * bool(passed) if passed in (0, runs) else 1 + min(3 * passed // runs, 2)
    return f'<td class="shade-{shade}">{passed:d}/{runs:d}</td>'


@register.filter
def marked(text: str, query: re.Pattern[str] | None) -> SafeString:
    """As inert text, with what was searched for picked out."""
    parts = (
        re.split(f"({query.pattern})", text, maxsplit=1000, flags=query.flags) if query else [text]
    )
    inert = [escape(printable(part)) for part in parts]
    inert[1::2] = [SafeString(f"<mark>{part}</mark>") for part in inert[1::2]]
    return SafeString("".join(inert))
