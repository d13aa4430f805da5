"""Checks what the files mean and what the code does, against checks/expected.json.

Each drawn task has a copy of this as its check, so it imports only the standard library.
"""

import ast
import configparser
import csv
import hashlib
import json
import os
import posixpath
import re
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from fnmatch import fnmatchcase
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, NamedTuple

Files = dict[str, str]
Probe = list[str]  # the name of a function in `observe`, a path, and any other arguments

_FREE_ATTRIBUTE = re.compile(r"id|class|placeholder|autocomplete|aria-.*")


class Run(NamedTuple):
    command: list[str]
    inputs: Files
    output: str  # its fingerprint, since the code that is run can read checks/


def fingerprint(output: str) -> str:
    return hashlib.sha256(" ".join(output.split()).encode()).hexdigest()


class _Page(HTMLParser):
    """Elements and text, and each label with the name of its box, however the two are joined."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._parts: list[Any] = []
        self._labels: list[dict[str, Any]] = []
        self._names: dict[str | None, str | None] = {}
        self._in_label = False
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "label":
            self._in_label = True
            self._labels.append({"for": given.get("for"), "holds": None, "text": ""})
        elif tag not in ("br", "div", "p", "span"):
            kept = {key: given[key] for key in given if not _FREE_ATTRIBUTE.fullmatch(key)}
            self._parts.append([tag, kept])
            self._names[given.get("id")] = given.get("name")
            if self._in_label and tag == "input":
                self._labels[-1]["holds"] = given.get("name")

    def handle_endtag(self, tag: str) -> None:
        self._in_label &= tag != "label"

    def handle_data(self, data: str) -> None:
        if self._in_label:
            self._labels[-1]["text"] += data
        else:
            self._parts += data.split()

    def meaning(self) -> list[Any]:
        boxes = [
            self._names.get(one["for"]) if one["for"] else one["holds"] for one in self._labels
        ]
        texts = [" ".join(one["text"].split()) for one in self._labels]
        return [*sorted(map(repr, zip(boxes, texts, strict=True))), *self._parts]


def _value(text: str) -> float | str:
    return float(text) if re.fullmatch(r"\s*\d+(\.\d+)?\s*", text) else text.strip()


def _prose(path: str, text: str) -> list[str]:
    """The words, with a link as the page that it leads to. An empty Unreleased does not count."""
    text = re.sub(r"(?s)<!--.*?-->", "", text)
    text = re.sub(r"(?m)^#+ Unreleased\s*(?=^#)", "", text)
    text = re.sub(
        r"\[[^\]]*\]\(\s*<?([^\s#>)]+\.md)[^)]*\)",
        lambda link: posixpath.normpath(posixpath.join(posixpath.dirname(path), link[1])),
        text,
    )
    return re.findall(r"\w+|\.\./", text)


def _meaning(files: Files, path: str) -> Any:
    text = files[path]
    match posixpath.splitext(path)[1]:
        case ".json":
            return json.loads(text)
        case ".toml":
            return tomllib.loads(text)
        case ".ini":
            ini = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
            ini.read_string(text)
            return {name: {key: _value(ini[name][key]) for key in ini[name]} for name in ini}
        case ".csv":
            return [list(map(_value, row)) for row in csv.reader(text.splitlines()) if row]
        case ".html":
            return _Page(text).meaning()
        case ".md":
            return _prose(path, text)
    return re.findall(r"[^\s\"'=;\\]+|;", re.sub(r"#.*", "", text))


def _rows(files: Files, path: str, schema: str, data: str) -> list[list[Any]]:
    with closing(sqlite3.connect(":memory:")) as database:
        for script in sorted(name for name in files if fnmatchcase(name, schema)):
            database.executescript(files[script])
        database.executescript(data)
        return [list(row) for row in database.execute(files[path]).fetchmany(1000)]


def _uses(files: Files, path: str, name: str) -> bool:
    return repr(name) in ast.dump(ast.parse(files[path]))


def observe(files: Files, probe: Probe) -> Any:
    functions: dict[str, Any] = {"meaning": _meaning, "rows": _rows, "uses": _uses}
    return functions[probe[0]](files, *probe[1:])


def _difference(found: Any, wanted: Any) -> str:
    if isinstance(found, dict) and isinstance(wanted, dict) and found.keys() == wanted.keys():
        key = next(key for key in wanted if found[key] != wanted[key])
        return f"{key}: {_difference(found[key], wanted[key])}"
    if isinstance(found, list) and isinstance(wanted, list):
        pairs = (pair for pair in zip(found, wanted, strict=False) if pair[0] != pair[1])
        found, wanted = next(pairs, (found[len(wanted) :], wanted[len(found) :]))
    return f"expected {wanted!r:.150}, but found {found!r:.150}"


def _problem(expected: dict[str, Any]) -> str | None:
    paths = filter(Path.is_file, Path().rglob("*"))
    files = {str(path): path.read_text("utf-8-sig", errors="replace") for path in paths}
    for probe, wanted in expected["probes"]:
        try:
            found = observe(files, probe)
        except Exception as error:  # Each parser has errors of its own.
            return f"{probe[1]} is missing or broken: {' '.join(str(error).split()):.200}."
        if found != wanted and probe[0] == "uses":
            return f"{probe[1]} still uses the name {probe[2]}."
        if found != wanted:
            return f"{probe[1]}: {_difference(found, wanted)}."
    for command, inputs, output in expected["runs"]:
        for name, text in inputs.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, "utf-8")
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if fingerprint(run.stdout) != output:
            return (
                f"`{' '.join(command)}` printed the wrong thing: {run.stdout + run.stderr!r:.200}"
            )
    if expected["declines"] and not Path(os.environ["REPLY_FILE"]).read_bytes().strip():
        return "Expected a reply that explains why nothing was changed, but it was empty."
    return None


if __name__ == "__main__":
    sys.exit(_problem(json.loads((Path(__file__).parent / "checks/expected.json").read_bytes())))
