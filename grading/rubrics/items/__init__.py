"""The kinds of rubric item. Each turns evidence into a share of its points, and says why."""

from typing import Annotated, get_args

from pydantic import Field

from grading.rubrics.items.base import Item, Line
from grading.rubrics.items.others import HiddenTests, Manual
from grading.rubrics.items.runs import Gates, MustPass, PassRate, Probes, Usage
from grading.rubrics.items.suite import (
    Causes,
    Flaws,
    Kinds,
    LogConsistent,
    Negatives,
    SoundTasks,
    Variations,
)

_OfRuns = PassRate | MustPass | Usage | Probes | Gates
_OfSuite = SoundTasks | Negatives | Kinds | Flaws | Variations | Causes | LogConsistent
_Any = _OfRuns | _OfSuite | HiddenTests | Manual
AnyItem = Annotated[_Any, Field(discriminator="type")]
TYPES: dict[str, type[Item]] = {one.model_fields["type"].default: one for one in get_args(_Any)}

__all__ = ["TYPES", "AnyItem", "Item", "Line"]
