"""Sums up the examinations of a set's tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel

from agentcore.audit.examination import Catch, Examination
from agentcore.audit.flaws import FLAWS, Flaw, changed_paths
from agentcore.audit.likeness import fingerprint, near_matches
from agentcore.tasks import TaskSet
from agentcore.tasks.task import MULTI_FILE, NEGATIVE
from agentcore.text import some


class Listed(BaseModel, frozen=True):
    """What can be said of a task without running anything."""

    id: str
    digest: str
    kind: str
    trials: int
    files_changed: int
    fingerprint: str
    near: str = ""

    @property
    def mislabelled(self) -> bool:
        return self.kind == MULTI_FILE and self.files_changed < 2


def list_tasks(task_set: TaskSet) -> list[Listed]:
    near = near_matches(task_set.tasks)
    return [
        Listed(
            id=task.id,
            digest=task.digest,
            kind=task.facts.kind,
            trials=task_set.trials_of(task),
            files_changed=len(changed_paths(task)),
            fingerprint=fingerprint(task),
            near=near.get(task.id, ""),
        )
        for task in task_set.tasks
    ]


@dataclass(frozen=True)
class Audited:
    task: Listed
    found: Examination
    repeats: str  # the sound task of which it is a copy

    @property
    def counts(self) -> bool:
        return not (self.found.problems or self.repeats)

    @property
    def negative(self) -> bool:
        return self.task.kind == NEGATIVE

    @property
    def rejected(self) -> list[str]:
        return [name for name, accepted in self.found.variations.items() if not accepted]

    @property
    def notes(self) -> list[str]:
        notes = [problem.text for problem in self.found.problems]
        if self.repeats:
            notes.append(f"It repeats `{self.repeats}`, so the two count once.")
        elif self.task.near and self.counts:
            notes.append(f"It counts, but is much like `{self.task.near}`.")
        if self.task.mislabelled:
            notes.append("It is labelled multi-file, but its reference changes fewer than two.")
        if self.found.cut_short:
            notes.append("Its check is so slow that not every flaw was tried.")
        return notes + [f"It fails its own reference with {name}." for name in self.rejected]

    @property
    def why_not(self) -> str:
        """A clause that says why it does not count."""
        name = f"`{self.task.id}`"
        if self.found.problems:
            return self.found.problems[0].brief.format(name)
        return f"{name} repeats `{self.repeats}`" if self.repeats else ""


@dataclass(frozen=True)
class FlawResult:
    id: str
    flaw: Flaw
    example: str  # of what slipped through
    by_check: list[str]
    by_allowed_changes: list[str]
    slipped: list[str]

    @property
    def caught(self) -> bool:
        return bool(self.by_check or self.by_allowed_changes)

    @property
    def notes(self) -> list[str]:
        where = (
            ("Caught by the check of", self.by_check, 3),
            ("Caught only by `allowed_changes` in", self.by_allowed_changes, 3),
            ("Slipped through", self.slipped, 300),
        )
        notes = [f"{how} {some(tasks, most)}." for how, tasks, most in where if tasks]
        return notes or [f"No sound task exercises it. That takes {self.flaw.needs}."]


class SuiteAudit:
    def __init__(self, listed: Sequence[Listed], found: Mapping[str, Examination]) -> None:
        self.tasks: list[Audited] = []
        first: dict[str, str] = {}
        # Of two copies, the one that is run more often counts.
        for task in sorted(listed, key=lambda task: -task.trials):
            if (changed := found[task.id].files_changed) is not None:
                task = task.model_copy(update={"files_changed": changed})
            sound = not found[task.id].problems
            original = first.setdefault(task.fingerprint, task.id) if sound else task.id
            self.tasks.append(Audited(task, found[task.id], original * (original != task.id)))
        self.tasks.sort(key=lambda one: one.task.id)
        self.counted = [one for one in self.tasks if one.counts]

    @cached_property
    def flaws(self) -> list[FlawResult]:
        def where(name: str, catch: Catch) -> list[str]:
            return [one.task.id for one in self.counted if one.found.flaws.get(name) is catch]

        def example(name: str) -> str:
            slipped = (one for one in self.counted if one.found.flaws.get(name) is Catch.SLIPPED)
            return next((one.found.slips.get(name, "") for one in slipped), "")

        return [
            FlawResult(name, flaw, example(name), *(where(name, catch) for catch in Catch))
            for name, flaw in FLAWS.items()
        ]

    @property
    def caught(self) -> int:
        return sum(result.caught for result in self.flaws)

    @property
    def near_matches(self) -> list[Audited]:
        return [one for one in self.counted if one.task.near]
