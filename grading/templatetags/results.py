import re
from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString

from agentcore.reports.report import Tally
from agentcore.text import printable
from courses.assignments.models import Assignment
from grading.gradebook.selection import Distribution
from grading.gradebook.sheet import Entry, Student
from grading.grades.shown import Result

register = template.Library()


@register.simple_tag
def interval_bar(tally: Tally) -> SafeString | str:
    """The 95% interval on an axis from 0 to 100%, with a dot at the rate."""
    if not tally.interval:
        return ""
    return _bar(*tally.interval, tally.tasks_passed / tally.tasks)


@lru_cache(256)
def _bar(low: float, high: float, rate: float) -> SafeString:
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
def grade(entry: Entry | Result) -> SafeString:
    """These are here and not in templates, which take several times as long over a page's cells."""
    status = entry.status
    shown = f'<span class="outcome {status}">{status}</span>'
    if entry.points is not None:
        zero = '<span class="outcome fail">0.00</span>'
        shown = f"<strong>{entry.points:.2f}</strong>" if entry.points else zero
    star = isinstance(entry, Entry) and entry.overridden
    return SafeString(f'{shown}<span title="Overridden">*</span>' if star else shown)


@lru_cache(256)
def _students_of(assignment_id: int) -> str:
    return reverse("student", args=[assignment_id, 0]).removesuffix("0/")


@register.filter
def student_url(student: Student, assignment: Assignment) -> str:
    return f"{_students_of(assignment.pk)}{student.membership}/"


@register.filter
def grade_cells(student: Student, assignments: Sequence[Assignment]) -> SafeString:
    luck = '<span title="Rests on luck">⚄</span> '
    return SafeString(
        "".join(
            f'<td class="cell"><a href="{student_url(student, one)}">'
            f"{luck * bool(entry.could_cross)}{grade(entry)}</a></td>"
            for one, entry in zip(assignments, student.entries, strict=True)
        )
    )


@register.filter
def heat_cells(tallies: Sequence[Sequence[int] | None]) -> SafeString:
    return SafeString("".join(_heat_cell(*one) if one else "<td></td>" for one in tallies))


@lru_cache(256)
def _heat_cell(passed: int, runs: int) -> str:
    if not runs:
        return "<td>?</td>"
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
