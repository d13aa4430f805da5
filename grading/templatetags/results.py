from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from agentcore.reports.report import Tally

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
