"""Works out what a Dockerfile would leave, if all it does is set a folder and copy files."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from agentcore import globs, roots, trees
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.text import decoded, printable, shorten
from agentcore.trees import Kind, Tree

_MOST_LINES = 200
_NEEDS_CONTAINER = (
    "needs a container. Thrice follows only one FROM, WORKDIR, and COPY of the task's own files. "
    "Copy in what this line makes, or run the task with Harbor"
)
_FETCHED_OR_UNPACKED = re.compile(r"://|^git@|\.(tar|tgz|tbz2?|txz|gz|bz2|xz|zst)$|[*?\[]")
# What Harbor's template installs for its verifier, and every check here has.
_GETS_PYTEST = re.compile(
    r"COPY --from=\S+/astral-sh/uv\S* .*"
    r"|RUN (uv )?pip3? install( --system| --no-cache-dir| pytest(-json-ctrf)?(==[\w.]+)?)+"
)


class Refused(Exception):
    """Completes a sentence that starts with the line."""


def place(path: str, workdir: str, for_tests: bool = False) -> str:
    """The path as a tree from `/` has it."""
    if "$" in path:
        raise Refused("uses a variable, which needs a container. Write the path out")
    found = posixpath.normpath(posixpath.join(workdir, path)).lstrip("/")
    too_long = len(found.encode()) > trees.MAX_PATH_BYTES // 2
    if too_long or printable(found) != found or re.search(rb"[^/]{256}", found.encode()):
        raise Refused("makes a path that is too long or cannot be read. Rename it")
    return _unreserved(found, for_tests)


def _unreserved(path: str, for_tests: bool) -> str:
    ours = roots.is_ours(path) or trees.lies_in(path, roots.REWARDS)
    if ours and not (for_tests and trees.lies_in(path, roots.TESTS)):
        raise Refused(
            f"needs a container, as /{path} belongs to the sandbox. Use a folder such as /app"
        )
    return path


class Image:
    def __init__(self, context: Tree, limits: UploadLimits, for_tests: bool = False) -> None:
        self.workdir = "/"
        self.files: Tree = {}
        self._context = _without_ignored(context)
        self._limits = limits
        self._for_tests = for_tests
        self._folders = {"", "tmp", "root", "home", "opt", "srv", "mnt", "var"}
        self._sources = self._copied = self._bytes = 0

    def build(self, path: str, dockerfile: str) -> None:
        stages = 0
        for at, (number, line) in enumerate(_instructions(dockerfile)):
            word, _, rest = line.partition(" ")
            word = word.upper()
            stages += word == "FROM"
            try:
                if at >= _MOST_LINES:
                    raise Refused(f"is past the limit of {_MOST_LINES} instructions. Copy folders")
                if self._for_tests and _GETS_PYTEST.fullmatch(" ".join(line.split())):
                    continue
                if word == "WORKDIR" and rest:
                    self.enter(rest.strip().strip("\"'"))
                elif word in ("COPY", "ADD"):
                    self.copy(rest, unpacks=word == "ADD")
                elif word not in ("FROM", "LABEL", "MAINTAINER") or stages > 1:
                    raise Refused(_NEEDS_CONTAINER)
            except Refused as why:
                said = f"{path}, line {number}: `{shorten(line, 100)}` {why}."
                raise InputError(printable(said)) from None
        if not stages:
            raise InputError(f"{path} has no FROM line. Start it with `FROM ubuntu:24.04`.")

    def enter(self, folder: str) -> None:
        path = place(folder, self.workdir, self._for_tests)
        self._put(path, trees.FOLDER)
        self.workdir = f"/{path}"

    def copy(self, arguments: str, unpacks: bool = False) -> None:
        options, words = _split(arguments)
        mode = options.pop("--chmod", "")
        if options.keys() - {"--chown", "--link"} or not re.fullmatch(r"([0-7]{3,4}|a?\+x)?", mode):
            raise Refused(_NEEDS_CONTAINER)
        if len(words) < 2:
            raise Refused("must name a source and a destination")
        *sources, target = words
        self._sources += len(sources)
        if self._sources > _MOST_LINES:
            raise Refused(f"is past the limit of {_MOST_LINES} sources in all. Copy folders")
        if any(
            one.startswith("<<") or (unpacks and _FETCHED_OR_UNPACKED.search(one))
            for one in sources
        ):
            raise Refused(_NEEDS_CONTAINER)
        found = [path for source in sources for path in self._matching(source)]
        top = place(target, self.workdir, self._for_tests)
        into_folder = target.endswith(("/", "/.")) or len(found) > 1 or top in self._folders
        for path in found:
            entry = self._context.get(path, trees.FOLDER)
            if entry.kind is Kind.LINK:
                raise Refused(f"names the link {path}. Name the file itself")
            if entry.kind is Kind.FILE:
                copied = {posixpath.basename(path) if into_folder else ".": entry}
            else:
                inside = trees.subtree(self._context, path) if path else self._context
                copied = {".": trees.FOLDER} | inside
            for name, entry in copied.items():
                if mode and entry.kind is Kind.FILE:
                    entry = entry._replace(executable="x" in mode or bool(int(mode, 8) & 0o100))
                # A `$` in a file's own name is no variable.
                place(name.replace("$", "_"), f"/{top}", self._for_tests)
                self._put(posixpath.normpath(f"/{top}/{name}").lstrip("/"), entry)

    def _matching(self, source: str) -> list[str]:
        # As in Docker, `..` cannot leave the folder.
        pattern = posixpath.normpath(f"/{source}").lstrip("/")
        known = trees.all_paths(self._context) | {""}
        if pattern in known:
            return [pattern]
        depth = pattern.count("/")
        found = [one for one in known if one.count("/") == depth and fnmatchcase(one, pattern)]
        if not (found := sorted(filter(None, found))):
            raise Refused(
                f"names {shorten(source, 100)}, which is not beside the Dockerfile. Add it"
            )
        return found

    def _put(self, path: str, entry: trees.Entry) -> None:
        self._copied += 1
        self._bytes += len(entry.data)
        if (
            max(self._copied, len(self._folders)) > self._limits.unpacked_files
            or self._bytes > self._limits.unpacked_mb * MB
        ):
            raise Refused(
                f"takes the copies past {self._limits.unpacked_files:,} files or "
                f"{self._limits.unpacked_mb} MB. Copy less"
            )
        folders = [*trees.ancestors(path), *[path] * (entry.kind is Kind.FOLDER)]
        in_the_way = any(
            self.files.get(one, trees.FOLDER).kind is not Kind.FOLDER for one in folders
        )
        if in_the_way or (entry.kind is not Kind.FOLDER and path in self._folders):
            raise Refused(f"needs /{path} to be both a file and a folder. Rename one")
        self._folders.update(folders)
        if path:
            self.files[path] = entry


def _instructions(text: str) -> Iterator[tuple[int, str]]:
    """Each on one line, with the number of its first."""
    first, parts = 0, list[str]()
    for number, line in enumerate([*text.split("\n"), None], 1):
        if line is not None:
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            first = first if parts else number
            parts.append(line.rstrip().removesuffix("\\").replace("\t", " "))
        if parts and not (line or "").rstrip().endswith("\\"):
            yield first, "".join(parts).strip()
            parts = []


def _split(arguments: str) -> tuple[dict[str, str], list[str]]:
    flags = re.match(r"\s*(--\S+\s+)*", arguments)
    assert flags
    options = dict(flag.partition("=")[::2] for flag in flags[0].split())
    rest = arguments[flags.end() :]
    with suppress(ValueError, RecursionError):
        words = json.loads(rest)
        if isinstance(words, list) and all(isinstance(word, str) for word in words):
            return options, list(map(printable, words))
    return options, [word.strip("\"'") for word in rest.split()]


def _without_ignored(context: Tree) -> Tree:
    """By .dockerignore, which may be all that keeps an answer from the agent."""
    name = ".dockerignore"
    text = decoded(name, context[name].data) if name in context else ""
    lines = [line.strip() for line in text.splitlines() if line.strip() and line[0] != "#"]
    if len(lines) > _MOST_LINES or any(len(line) > 300 for line in lines):
        raise Refused(f"is past the limit of {_MOST_LINES} lines of 300 characters. Shorten it")
    rules = [
        (line.startswith("!"), posixpath.normpath(line.removeprefix("!")).strip("/") + "/**")
        for line in reversed(lines)
    ]
    return {
        path: entry
        for path, entry in context.items()
        if next((keeps for keeps, pattern in rules if globs.allows([pattern], path)), True)
    }
