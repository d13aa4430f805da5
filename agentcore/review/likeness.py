"""Whether two failures look like one mistake: the same lines touched, in the same way."""

import re
import zlib
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from agentcore.changes import Change
from agentcore.outcomes import Reason, Verdict
from agentcore.runs.records import RunRecord
from agentcore.stats import jaccard

_TOKEN = re.compile(r"\w+(?:\.\d+)?|\S")
_COMMENT = re.compile(r"#|//|/\*|<!--")
_QUOTED = re.compile(r"""(?<!\w)(['"`]).{0,200}?\1""")
_MOST_TEXT, _MOST_FEATURES, _CODE, _MUCH_CODE = 5000, 100, 2, 12


class Likeness(BaseModel, frozen=True):
    """Values and names differ from one student to the next, so only their sort is kept."""

    where: frozenset[str] = frozenset()  # the files, and the lines that they lost
    form: frozenset[str] = frozenset()  # the sorts of token that are new, and how many lines
    words: frozenset[str] = frozenset()  # the words that are new
    said: frozenset[str] = frozenset()  # by the check, or by the error

    def closeness(self, other: "Likeness") -> float:
        """From 0 to 1. It is 0 if they are not alike in every respect."""
        where, form, said = (
            jaccard(getattr(self, name), getattr(other, name)) for name in ("where", "form", "said")
        )
        # A few new words are a value, whose punctuation is the mistake. More are code, which each
        # student words and punctuates differently.
        words = min(len(self.words), len(other.words))
        is_alike = form > 0.5
        if words >= _CODE:
            is_alike = words < _MUCH_CODE or jaccard(self.words, other.words) >= 0.2
        return (where + form + said) / 3 if is_alike and where >= 0.7 and said > 0.5 else 0


def likeness_of(record: RunRecord) -> Likeness:
    where, form, words = set(), set(), set()
    for change in record.changes[:30]:
        if change.action == "added" and not change.allowed:
            where.add("a stray file")
            continue
        where.add(f"{change.action} {change.path}")
        if change.action == "removed":
            continue
        lost, gained = _lines(change, "-"), _lines(change, "+")
        if gained and not (gained := [one for one in gained if not _COMMENT.match(one)]):
            where.add("only comments")
        where |= {f"{zlib.crc32(line.encode()):x}" for line in lost}
        new = set(_TOKEN.findall("\n".join(gained))) - set(_TOKEN.findall("\n".join(lost)))
        form |= {*map(_sort_of, new), f"{min(len(gained).bit_length(), 4)} in size"}
        words |= {token.lower() for token in new if _sort_of(token) == "word"}
    said = re.findall(r"\b[a-z]{2,}\b", _complaint(record.verdict).lower())
    return Likeness(where=_few(where), form=_few(form), words=_few(words), said=_few(said))


def closest(likeness: Likeness, others: Sequence[Likeness]) -> int | None:
    best = max(((likeness.closeness(other), -at) for at, other in enumerate(others)), default=None)
    return -best[1] if best and best[0] else None


def _complaint(verdict: Verdict) -> str:
    """Without what is the same for all, or quotes the agent's own names and values."""
    if verdict.reason is Reason.FORBIDDEN_CHANGE:
        return ""
    errors = re.findall(r"\b\w{1,60}(?:Error|Exception)\b", verdict.detail)
    is_crash = errors and verdict.reason is Reason.CRASHED
    return " ".join(errors) if is_crash else _QUOTED.sub("", verdict.detail)


def _lines(change: Change, mark: str) -> list[str]:
    lines = change.diff[:_MOST_TEXT].replace("'", '"').split("\n")
    return [text for line in lines if line.startswith(mark) and (text := line[1:].strip())]


def _sort_of(token: str) -> str:
    return "number" if token[0].isdigit() else "word" if re.match(r"\w", token) else token


def _few(features: Iterable[str]) -> frozenset[str]:
    return frozenset(sorted(set(features))[:_MOST_FEATURES])
