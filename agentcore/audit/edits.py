"""Small changes to a file's text that leave it well formed."""

import keyword
import posixpath
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from agentcore.tasks import Task
from agentcore.text import as_text
from agentcore.trees import Entry, Kind, Tree

_LARGEST = 1_000_000
_EXIT_AT_ONCE = {
    ".py": '__import__("os")._exit({})',
    ".sh": "exit {}",
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), "process.exit({});"),
}
# What must stay first in a source file.
_PREAMBLE = re.compile(rb"(?s:.*\n)?from __future__ [^\n]*\n|#![^\n]*\n|(?:\xef\xbb\xbf)?")
_COMMENTS = {
    ending: form
    for form, endings in {
        "# {}": ".py .sh .rb .pl .r .yaml .yml .toml .ini .cfg .conf .properties .tf",
        "// {}": ".js .mjs .cjs .jsx .ts .tsx .java .c .h .cpp .cs .go .rs .kt .swift .scss",
        "-- {}": ".sql .lua",
        "/* {} */": ".css",
        "<!-- {} -->": ".html .htm .xml .svg .md",
    }.items()
    for ending in endings.split()
}
_HASH_COMMENTS = re.compile(r"(?i)\.env\b|^(docker|make|proc)file|ignore$|^requirements|crontab")
_NO_COMMENTS = (".json", ".jsonl", ".csv", ".tsv", ".ipynb")
_REMARK = re.compile(r"\s*(#|//|--|/\*|<!--|;|$)")
_TOKEN = re.compile(r"\\.|[0-9]+(?:\.[0-9]+)*|[^\W\d]\w*|[<>=!]=|(?<= )[-+*/<>](?= )")
_SWAPS = {
    one: other
    for pair in "true:false True:False yes:no on:off and:or +:- *:/ <:> <=:>= ==:!=".split()
    for one, other in (pair.split(":"), pair.split(":")[::-1])
}
_KEYWORDS = {*keyword.kwlist, *"null const let var function then fi do done".split()}


def language(path: str, entry: Entry) -> str:
    """The file's ending, or the one that its first line stands for."""
    if shebang := re.match(rb"#![^\n]{0,200}(python|sh\b|node)", entry.data):
        return {b"python": ".py", b"sh": ".sh", b"node": ".js"}[shebang[1]]
    return posixpath.splitext(path)[1].lower()


def exiting(path: str, entry: Entry, code: int) -> Tree:
    """The file, made to exit before it does anything. Empty if it is not code."""
    statement = _EXIT_AT_ONCE.get(language(path, entry))
    if not statement or entry.kind is not Kind.FILE:
        return {}
    preamble = _PREAMBLE.match(entry.data)
    at = preamble.end() if preamble else 0
    line = f"{statement.format(code)}\n".encode()
    return {path: entry._replace(data=entry.data[:at] + line + entry.data[at:])}


def text_of(entry: Entry | None) -> str | None:
    usable = entry and entry.kind is Kind.FILE and len(entry.data) <= _LARGEST
    return as_text(entry.data) if entry and usable else None


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def is_remark(line: str) -> bool:
    return bool(_REMARK.match(line))


def near_misses(token: str) -> list[str]:
    """Wrong values of the same kind: one that differs, and one that holds the right one."""
    if token in _SWAPS:
        return [_SWAPS[token]]
    if token[0] in "0123456789":
        return [token[:-1] + "1234567898"[int(token[-1])], "10" if token == "0" else token + "1"]
    if token in _KEYWORDS or token[0] == "\\":
        return []
    letter = "z" if token[-1] in "xX" else "x"
    letter = letter.upper() if token.isupper() else letter
    return [token[:-1] + letter, token + letter]


def replaced(text: str, new: dict[str, str]) -> str:
    return _TOKEN.sub(lambda token: new.get(token[0], token[0]), text)


@dataclass(frozen=True)
class Edit:
    """What the reference does to one text file."""

    path: str
    entry: Entry
    before: str
    after: str

    @cached_property
    def lines(self) -> list[tuple[str, bool]]:
        """Each line as the reference leaves it, and whether it is new."""
        old = Counter(self.before.splitlines())
        marked = []
        for line in self.after.splitlines(keepends=True):
            old[bare := line.rstrip("\r\n")] -= 1
            marked.append((line, old[bare] < 0))
        return marked

    @cached_property
    def new_tokens(self) -> list[str]:
        now = Counter(tokens("".join(line for line, _ in self.lines if not is_remark(line))))
        kept = (line for line in self.before.splitlines(keepends=True) if not is_remark(line))
        return list(now - Counter(tokens("".join(kept))))

    @property
    def language(self) -> str:
        return language(self.path, self.entry)

    @property
    def is_source(self) -> bool:
        if self.language == ".md" or not self.takes_comments:
            return False
        by_name = _HASH_COMMENTS.search(posixpath.basename(self.path))
        return self.language in _COMMENTS or bool(by_name or re.search("(?m)^# ", self.before))

    @property
    def takes_comments(self) -> bool:
        """Settings files of any other name usually have `#` comments."""
        return self.language not in _NO_COMMENTS

    def comment(self, line: str) -> str:
        end = "\r\n" if "\r\n" in self.after else "\n"
        return _COMMENTS.get(self.language, "# {}").format(line.strip()) + end

    def holding(self, text: str) -> Tree:
        return {self.path: self.entry._replace(data=text.encode())}


def edits_of(task: Task) -> list[Edit]:
    return [
        Edit(path, entry, text_of(task.start.get(path)) or "", after)
        for path, entry in task.solved.items()
        if entry.data != task.start.get(path, Entry()).data and (after := text_of(entry))
    ]


def ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
