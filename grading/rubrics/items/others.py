"""Items that rest on hidden tests, or on a person."""

from typing import Annotated, Literal

from pydantic import Field

from agentcore.text import count
from grading.rubrics.evidence import Evidence
from grading.rubrics.items.base import WAITING, Item, Line, Offer, Partial, toward

CODE, SUITE = "the code", "the suite"


class HiddenTests(Item, frozen=True):
    label = "A group of hidden tests"
    type: Literal["tests"] = "tests"
    group: Annotated[str, Field(title="Group")] = ""
    partial: Partial = True

    def describe(self) -> str:
        return f"Hidden tests: {self.group}"

    def misfit(self, offer: Offer) -> str:
        return "" if self.group in offer.test_groups else "Materials has no such group of tests"

    def judge(self, evidence: Evidence) -> Line:
        if not evidence.contents.code:
            return Line(share=0, evidence="There is no code in this upload.")
        if not (found := evidence.findings.tests.get(self.group)):
            return WAITING
        if not found.total:
            said = "The tests could not import your code, or it ended them."
            return Line(share=0, evidence=said, staff_note=found.summary)
        return Line(
            share=toward(found.passed, found.total, self.partial),
            evidence=f"{found.passed} of {count(found.total, 'test')} passed.",
            staff_note=found.summary if found.passed < found.total else "",
        )


class Manual(Item, frozen=True):
    label = "Marked by a person"
    marks_only_raise = False
    type: Literal["manual"] = "manual"
    part: Annotated[
        str, Field(title="It is about", description="If that is missing, it earns 0 unless marked.")
    ] = ""

    def describe(self) -> str:
        return f"{self.label}: {self.part}" if self.part else self.label

    def misfit(self, offer: Offer) -> str:
        return "" if self.part in ("", *offer.parts) else f"nobody is asked for {self.part}"

    def judge(self, evidence: Evidence) -> Line:
        contents = evidence.contents
        there = {CODE: evidence.has_agent or contents.code, SUITE: contents.suite, "": True}
        if not (there | contents.files).get(self.part):
            return Line(share=0, evidence=f"This upload lacks {self.part}.")
        return Line(evidence="Staff have yet to mark it.")
