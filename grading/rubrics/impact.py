"""Who would gain and who would lose under another rubric."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from courses.assignments.models import Assignment
from grading.results.models import Grading
from grading.rubrics.items import Item
from grading.rubrics.rubric import out_of, total
from grading.rubrics.scoring import judge, with_evidence
from grading.submissions.models import Submission


@dataclass(frozen=True)
class Move:
    who: str
    receipt: UUID
    before: float | None
    after: float | None
    change: float | None  # in percentage points of the total; None if either is not final


@dataclass(frozen=True)
class Impact:
    moves: list[Move]  # the largest loss first
    unmoved: int

    @property
    def summary(self) -> str:
        changes = [move.change for move in self.moves if move.change is not None]
        said = (
            f"{sum(one > 0 for one in changes)} gain, {sum(one < 0 for one in changes)} lose and "
            f"{self.unmoved + changes.count(0)} stay the same"
        )
        if waiting := len(self.moves) - len(changes):
            said += f"; {waiting} are not final before or after"
        return said


def has_student_work(assignment: Assignment) -> bool:
    return Submission.objects.of_students(assignment).exists()


def impact_of(assignment: Assignment, rubric: Sequence[Item]) -> Impact:
    counting = Submission.objects.of_students(assignment).counting()
    gradings = Grading.objects.filter(pk__in=counting.values("grading"))
    after = {one.pk: total(rubric, judge(rubric, found)) for one, found in with_evidence(gradings)}
    moves, unmoved = [], 0
    old_total, new_total = assignment.points or 1, out_of(rubric) or 1
    for receipt, name, email, grading, old in counting.values_list(
        "receipt", "members__name", "members__email", "grading", "grading__score__points"
    ):
        new = after[grading]
        if (old, old_total) == (new, new_total) and old is not None:
            unmoved += 1
            continue
        change = None if old is None or new is None else 100 * (new / new_total - old / old_total)
        moves.append(Move(name or email, receipt, old, new, change and round(change, 2)))
    return Impact(sorted(moves, key=lambda move: (move.change is None, move.change or 0)), unmoved)
