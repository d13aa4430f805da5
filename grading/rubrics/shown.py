"""A score's items, as one viewer may see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grading.rubrics.items import Item, Line
from grading.rubrics.items.base import WAITING
from grading.rubrics.items.others import Manual
from grading.rubrics.rubric import earned


@dataclass(frozen=True)
class ShownItem:
    id: str
    title: str
    points: float
    is_manual: bool
    withheld: bool = False
    share: float | None = None
    earned: float | None = None
    evidence: str = ""
    staff_note: str = ""
    flagged: bool = False
    marked: bool = False

    @property
    def status(self) -> str:
        if self.share is None:
            return "after release" if self.withheld else "not decided"
        return {0.0: "not met", 1.0: "met"}.get(self.share, "partly met")

    @property
    def look(self) -> str:
        return {"met": "pass", "not met": "fail", "partly met": "stopped"}.get(
            self.status, "waiting"
        )


def show_items(
    rubric: Sequence[Item], lines: Mapping[str, Any], *, secrets: bool, staff: bool
) -> list[ShownItem]:
    shown = []
    for item in rubric:
        known = item.id, str(item), item.points, isinstance(item, Manual)
        if item.secret and not secrets:
            shown.append(ShownItem(*known, withheld=True))
            continue
        line = Line.model_validate(lines.get(item.id, WAITING))
        if line.before and not secrets:
            line = line.before
        for_staff = (line.staff_note, line.flagged, line.marked) if staff else ("", False, False)
        shown.append(
            ShownItem(*known, False, line.share, earned(item, line), line.evidence, *for_staff)
        )
    return shown
