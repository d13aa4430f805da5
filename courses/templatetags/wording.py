import re
from datetime import datetime

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from agentcore import text
from courses.rosters.models import Course
from courses.site_url import site_url

register = template.Library()
register.filter("count", text.count)
register.filter("some", text.some)
register.filter("printable", text.printable)
_MARKDOWN = MarkdownIt("js-default", {"html": False})


@register.filter
def when(moment: datetime, course: Course) -> str:
    return course.clock(moment)


@register.filter
def points(number: float | None) -> str:
    return "" if number is None else text.points_text(number)


@register.filter
def ticks(sentence: str) -> SafeString:
    """Shows what stands between backticks as code, and the rest as plain text."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text.printable(sentence))))


@register.filter
def markdown(source: str) -> SafeString:
    return SafeString(_MARKDOWN.render(source))


@register.simple_tag(name="site_url", takes_context=True)
def _site_url(context: template.Context) -> str:
    return site_url(context["request"])
