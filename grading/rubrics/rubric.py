"""An assignment's rubric, and the arithmetic of scoring by it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter

from agentcore.errors import InputError
from courses.assignments.models import Assignment
from grading.rubrics.items import AnyItem, Item, Line
from grading.rubrics.offers import offer_of
from grading.rubrics.presets import default_rubric

MOST_ITEMS = 50
_RUBRIC = TypeAdapter(list[AnyItem])


def rubric_of(assignment: Assignment) -> list[Item]:
    if assignment.stored_rubric:
        return list(_RUBRIC.validate_python(assignment.stored_rubric))
    return default_rubric(offer_of(assignment), assignment.points)


def stored(rubric: Sequence[Item]) -> list[dict[str, Any]]:
    """In full, so that a later change to a default changes nobody's rubric."""
    return [item.model_dump(mode="json") for item in rubric]


def require_fit(rubric: Sequence[Item], assignment: Assignment) -> None:
    if not 0 < len(rubric) <= MOST_ITEMS:
        raise InputError(f"A rubric needs from 1 to {MOST_ITEMS} items.")
    if len({item.id for item in rubric}) < len(rubric):
        raise InputError("Two items of the rubric have the same id.")
    offer = offer_of(assignment)
    if problems := [(item, why) for item in rubric if (why := item.misfit(offer))]:
        raise InputError(
            *(f"The rubric's “{item}” cannot be scored: {why}." for item, why in problems)
        )


def out_of(rubric: Sequence[Item]) -> float:
    return round(sum(item.points for item in rubric), 2)


def earned(item: Item, line: Line) -> float | None:
    return None if line.share is None else round(line.share * item.points, 2)


def total(rubric: Sequence[Item], lines: Mapping[str, Line]) -> float | None:
    """The sum of the items as they are shown. None while one that carries points is undecided."""
    points = [earned(item, lines[item.id]) for item in rubric if item.points]
    return None if None in points else round(sum(filter(None, points)), 2)
