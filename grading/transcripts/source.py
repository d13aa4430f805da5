"""An upload's files, as a page shows them."""

import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from django.http import HttpRequest
from django.utils.html import escape
from django.utils.safestring import SafeString
from pygments import format as as_html
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from agentcore.text import printable
from agentcore.trees import Kind
from courses.files import load_tree
from courses.rosters.models import Membership
from grading.review import comments
from grading.submissions.models import Submission

# Only lexers in wide use, on ordinary files, since a lexer can take very long on a made-up one.
_LEXERS = {
    **dict.fromkeys([".js", ".mjs", ".cjs"], "javascript"),
    **dict.fromkeys([".yaml", ".yml"], "yaml"),
    **{".py": "python", ".ts": "typescript", ".json": "json", ".toml": "toml", ".sh": "bash"},
}
_MOST_COLOURED, _LONGEST_COLOURED, _MOST_SECONDS = 150_000, 1000, 0.5
_MOST_BYTES, _MOST_LINES, _MOST_LISTED = 1_000_000, 10_000, 300
_PDF = b"%PDF-"


@dataclass(frozen=True)
class File:
    number: int  # A path may hold bytes that no address can.
    path: str
    data: bytes

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    @property
    def is_pdf(self) -> bool:
        return self.data.startswith(_PDF)

    @property
    def text(self) -> str | None:
        is_wide = self.data.startswith((b"\xff\xfe", b"\xfe\xff"))
        if self.is_pdf or len(self.data) > _MOST_BYTES or (b"\0" in self.data and not is_wide):
            return None
        how = ("utf-16", "replace") if is_wide else ("utf-8-sig", "surrogateescape")
        return printable(self.data.decode(*how))


def files_of(submission: Submission) -> list[File]:
    tree = load_tree(submission.digest)
    paths = sorted((path for path in tree if tree[path].kind is Kind.FILE), key=_depth_first)
    return [File(at, printable(path), tree[path].data) for at, path in enumerate(paths, 1)]


def _depth_first(path: str) -> tuple[bool, str]:
    return "/" in path, path


def chosen_file(request: HttpRequest, files: list[File], usual: str = "") -> File | None:
    asked, path = request.GET.get("file"), request.GET.get("path", usual)
    by_number = (one for one in files if str(one.number) == asked)
    by_path = (one for one in files if path and one.path.endswith(path))
    exact = (one for one in files if one.path == path)
    code = (one for one in files if one.suffix in (".py", ".js", ".mjs", ".ts"))
    return next((one for some in (by_number, exact, by_path, code, files) for one in some), None)


def show_source(
    request: HttpRequest, viewer: Membership, submission: Submission, usual: str = ""
) -> dict[str, Any]:
    files = files_of(submission)
    if not (file := chosen_file(request, files, usual)):
        return {}
    by_line = defaultdict(list)
    for comment in comments.readable(viewer, submission.team.assignment).filter(
        team=submission.team_id, upload_digest=submission.digest, path=file.path
    ):
        by_line[comment.place].append(comment)
    text, first = file.text, max(file.number - _MOST_LISTED // 2, 0)
    is_prose = file.suffix in (".md", ".markdown") and len(file.data) <= _MOST_COLOURED
    as_prose = is_prose and "lines" not in request.GET and not by_line.keys() - {None}
    lines = [] if text is None or as_prose else _lines(text, file.suffix)
    return {
        "files": files[first : first + _MOST_LISTED],
        "file_count": len(files),
        "file": file,
        "next_file": file.number < len(files) and file.number + 1,
        "prose": text if as_prose else None,
        "is_text": text is not None,
        "blocks": _blocks(lines[:_MOST_LINES], by_line),
        "lines_left": max(len(lines) - _MOST_LINES, 0),
        "comments": [one for some in by_line.values() for one in some],
    }


def _lines(text: str, suffix: str) -> list[str]:
    """As HTML."""
    plain = text.removesuffix("\n").split("\n")
    is_ordinary = len(text) <= _MOST_COLOURED and max(map(len, plain)) <= _LONGEST_COLOURED
    if suffix in _LEXERS and is_ordinary:
        lexer = get_lexer_by_name(_LEXERS[suffix], stripnl=False)
        deadline = time.thread_time() + _MOST_SECONDS
        tokens = list(takewhile(lambda _: time.thread_time() < deadline, lexer.get_tokens(text)))
        if time.thread_time() < deadline:
            return as_html(tokens, HtmlFormatter(nowrap=True)).removesuffix("\n").split("\n")
    return list(map(escape, plain))


def _blocks(lines: list[str], by_line: dict[int | None, list[Any]]) -> list[tuple[SafeString, Any]]:
    """The lines up to each that has comments, and those comments, which leave `by_line`."""
    blocks, rows = [], []
    for number, line in enumerate(lines, 1):
        link = f'<a href="#L{number}" data-place="{number}" tabindex="-1">{number}</a>'
        rows.append(f'<div id="L{number}">{link}<span>{line}</span></div>')
        if number in by_line or number == len(lines):
            blocks.append((SafeString("".join(rows)), by_line.pop(number, [])))
            rows = []
    return blocks
