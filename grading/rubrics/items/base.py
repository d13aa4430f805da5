import secrets
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from agentcore.text import series
from grading.rubrics.evidence import Evidence

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
Partial = Annotated[bool, Field(title="Give part of the points for part of it")]


class Line(BaseModel, frozen=True):
    share: float | None = None  # None until it is decided
    evidence: str = ""  # for students, so it names no hidden task
    staff_note: str = ""
    marked: bool = False  # by a person, whose comment is the evidence
    flagged: bool = False  # a person should look
    before: "Line | None" = None  # what it was without the mark, which students see until release


WAITING = Line(evidence="It waits for runs that have no verdict yet.")


@dataclass(frozen=True)
class Offer:
    """What an assignment has for items to be about."""

    public: dict[str, str]  # each task's kind, by id
    hidden: dict[str, str]
    must_pass: frozenset[str]
    probes: bool
    suite: bool
    runs_suite: bool
    live: bool
    flawed_agents: bool
    test_groups: Sequence[str]
    parts: Sequence[str]
    has_earlier: bool

    @property
    def graded(self) -> dict[str, str]:
        return self.hidden or self.public


class Item(BaseModel, frozen=True):
    label: ClassVar[str]
    rests_on_runs: ClassVar[bool] = False  # so that a rerun could move it
    # Or whoever asked for a regrade would be left behind when everyone's runs are put right.
    marks_only_raise: ClassVar[bool] = True

    id: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")] = Field(
        default_factory=lambda: secrets.token_hex(4)
    )
    title: Annotated[str, Field(max_length=200)] = ""
    points: Annotated[float, Field(ge=0, le=100_000)] = 10

    def __str__(self) -> str:
        return self.title or self.describe()

    def describe(self) -> str:
        """Students read it, so it names nothing hidden."""
        return self.label

    @property
    def secret(self) -> bool:
        """Whether students wait for release to see it. It may not depend on what is hidden."""
        return True

    def misfit(self, offer: Offer) -> str:
        """Why nobody could be scored on it, if that is so."""
        return ""

    def line(self, evidence: Evidence) -> Line:
        """A person's mark stands in place of what the evidence gives."""
        found = self.judge(evidence)
        if not (mark := evidence.marks.get(self.id)):
            return found
        if self.marks_only_raise and (found.share or 0) > mark[0]:
            return found
        return Line(share=mark[0], evidence=mark[1], marked=True, before=found)

    @abstractmethod
    def judge(self, evidence: Evidence) -> Line: ...


def spelled(number: int, noun: str) -> str:
    return f"{_NUMBERS[number] if number < len(_NUMBERS) else number} {noun}{'s' * (number != 1)}"


def toward(found: float, wanted: float, partial: bool) -> float:
    return min(found / wanted, 1) if partial else float(found >= wanted)


def clauses(parts: Sequence[str], most: int = 6) -> str:
    shown = [*parts[:most], *([f"so on for {len(parts) - most} more"] if parts[most:] else [])]
    return series(shown, ", and ")


def named(ids: Sequence[str], most: int = 6) -> str:
    shown = [f"`{one}`" for one in ids[:most]]
    return series([*shown, *([f"{len(ids) - most} more"] if ids[most:] else [])])
