"""What one check found."""

from typing import Any, Self

from pydantic import BaseModel

from agentcore.outcomes import Outcome
from agentcore.sandbox import Exceeded, Result
from agentcore.tasks.checks import AnyCheck, name_of
from agentcore.text import ending, printable


class CheckResult(BaseModel, frozen=True):
    name: str
    passed: bool | None  # None until a person decides
    summary: str = ""
    output: str = ""
    exceeded: Exceeded | None = None
    seconds: float = 0
    weight: float | None = None
    advisory: bool = False  # it is no part of the verdict

    @classmethod
    def of(cls, check: AnyCheck, passed: bool | None, summary: str, **found: Any) -> Self:
        name, weight = name_of(check), check.weight
        return cls(name=name, weight=weight, passed=passed, summary=printable(summary), **found)

    @property
    def outcome(self) -> Outcome:
        return {True: Outcome.PASS, False: Outcome.FAIL, None: Outcome.INDETERMINATE}[self.passed]

    @property
    def mark(self) -> str:
        return "? advisory" if self.advisory and self.passed is None else self.outcome.mark


def how_it_ended(name: str, result: Result) -> str:
    if result.exceeded is Exceeded.TIME:
        return f"{name} did not finish in time."
    if result.exceeded:
        return f"{name} ran out of {result.exceeded}."
    return f"{name} {ending(result.exit_code)}."
