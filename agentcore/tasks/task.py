"""A loaded task, and the form in which it is hashed and stored."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from pydantic import BaseModel

from agentcore import trees
from agentcore.limits import RunLimits
from agentcore.tasks.checks import Check, Sentence
from agentcore.trees import Entry, Tree

NEGATIVE, MULTI_FILE = "negative", "multi-file"
USUAL_KINDS = ("single-file", "find-then-change", MULTI_FILE, NEGATIVE)


def kind_named(label: str) -> str:
    return re.sub(r"[\s_]+", "-", label.strip().lower())[:100]  # Lower case can be longer.


class Harbor(BaseModel, frozen=True):
    """What a Harbor task adds. Its start and its check's files are trees from `/`."""

    workdir: str
    verifier_workdir: str
    artifacts: tuple[str, ...] | None = None  # all that a separate verifier gets of the agent's
    agent_seconds: float | None = None
    verifier_seconds: float | None = None
    verifier_env: dict[str, str] = {}
    solution_env: dict[str, str] = {}


class Facts(BaseModel, frozen=True):
    """What a task says about itself. Visibility belongs to the set, so it is not here."""

    id: str
    kind: str
    goal: str
    check: str = ""  # the script's name in `check_files`
    checks: tuple[Check, ...] = ()
    allowed_changes: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    reference_deletes: tuple[str, ...] = ()
    reference_reply: str = ""
    must_pass: bool = False
    trials: int | None = None
    severity: str = ""
    setup: str = ""
    harbor: Harbor | None = None


@dataclass(frozen=True)
class Task:
    facts: Facts
    start: Tree
    check_files: Tree
    reference: Tree  # of a Harbor task, empty until its script has been run
    source: Tree = field(default_factory=dict)  # a Harbor task's folder, as it was written

    @property
    def id(self) -> str:
        return self.facts.id

    @property
    def negative(self) -> bool:
        return self.facts.kind == NEGATIVE

    @property
    def home(self) -> str:
        """What the paths in the agent's working folder start with."""
        return f"{self.facts.harbor.workdir}/".lstrip("/") if self.facts.harbor else ""

    @property
    def only_sentences(self) -> bool:
        """Whether nothing but a person's judgement can tell a right run from a wrong one."""
        return not self.facts.check and all(isinstance(one, Sentence) for one in self.facts.checks)

    @cached_property
    def solved(self) -> Tree:
        """The folder as the reference solution leaves it."""
        deletes = {path.rstrip("/") for path in self.facts.reference_deletes}
        kept = {
            path: entry
            for path, entry in self.start.items()
            if not trees.lies_in_any(path, deletes)
        }
        return trees.without_implied_folders(kept | self.reference)

    @property
    def solved_reply(self) -> str:
        declined = "I have changed nothing: this should not be done as asked."
        return self.facts.reference_reply or (declined if self.negative else "Done.")

    @cached_property
    def digest(self) -> str:
        return trees.digest(self.to_tree())

    def to_tree(self) -> Tree:
        # Defaults are left out, so that a field added later changes no task's hash.
        facts = json.dumps(self.facts.model_dump(exclude_defaults=True), sort_keys=True)
        return {
            "facts.json": Entry(facts.encode()),
            **trees.nested(self.start, "start"),
            **trees.nested(self.check_files, "check"),
            **trees.nested(self.reference, "reference"),
            **trees.nested(self.source, "source"),
        }

    @classmethod
    def from_tree(cls, tree: Tree) -> Self:
        return cls(
            Facts.model_validate_json(tree["facts.json"].data),
            *(trees.subtree(tree, part) for part in ("start", "check", "reference", "source")),
        )


class Plan(BaseModel, frozen=True):
    trials: int = 3
    step_cap: int | None = None
    time_limit: float | None = None

    def applied_to(self, limits: RunLimits) -> RunLimits:
        return limits.model_copy(update=self.model_dump(exclude={"trials"}, exclude_none=True))

    def within(self, limits: RunLimits) -> RunLimits:
        """A student's plan can only lower the limits."""
        asked = self.model_dump(exclude={"trials"}, exclude_none=True)
        return limits.model_copy(
            update={name: min(value, getattr(limits, name)) for name, value in asked.items()}
        )


@dataclass(frozen=True)
class TaskSet:
    plan: Plan
    tasks: tuple[Task, ...]
    public: frozenset[str]
    sharing: dict[str, list[str]] = field(default_factory=dict)  # tasks, by a check that they share

    def trials_of(self, task: Task) -> int:
        return task.facts.trials or self.plan.trials

    @property
    def digest(self) -> str:
        return listing_digest(
            self.plan, [(one.digest, one.id in self.public) for one in self.tasks]
        )


def listing_digest(plan: Plan, listing: list[tuple[str, bool]]) -> str:
    """`listing` is each task's digest and whether it is public, in order of id."""
    return hashlib.sha256(json.dumps([plan.model_dump(), listing]).encode()).hexdigest()
