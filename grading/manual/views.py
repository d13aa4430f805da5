from functools import cache
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

_PAGES = Path(__file__).with_name("pages")
_MARKDOWN = MarkdownIt("js-default").use(anchors_plugin, max_level=3)


@cache
def _drawn(path: Path) -> dict[str, str]:
    source = path.read_text("utf-8")
    # A wide table scrolls by itself, which a keyboard can do only if it takes the focus.
    body = _MARKDOWN.render(source).replace("<table>", '<table tabindex="0">')
    return {"title": source.partition("\n")[0].lstrip("# "), "body": SafeString(body)}


@login_not_required
def manual(request: HttpRequest, page: str) -> HttpResponse:
    """Its address ends as the file's name does, so that the links between pages hold."""
    if not (path := {one.stem: one for one in _PAGES.glob("*.md")}.get(page)):
        raise Http404
    return render(request, "grading/manual.html", _drawn(path))
