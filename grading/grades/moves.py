"""Who would gain and who would lose, if some gradings stood otherwise."""

from collections.abc import Callable
from dataclasses import dataclass

from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.grades.models import Grade
from grading.grades.settling import Standings, reckoned


@dataclass(frozen=True)
class Move:
    place: Membership
    before: Grade
    after: Grade
    change: float | None  # in percentage points of the total; None if either is not final


@dataclass(frozen=True)
class Impact:
    moves: list[Move]  # the largest loss first
    unmoved: int
    was_out_of: float
    out_of: float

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


def impact_of(
    assignment: Assignment, supposing: Callable[[Standings], Standings], out_of: float
) -> Impact:
    now = {grade.user_id: grade for grade in assignment.grades.all()}
    grades = reckoned(assignment.course, assignment, supposing=supposing)
    then = {grade.user_id: grade for grade in grades if grade.assignment_id == assignment.pk}
    moves, unmoved = [], 0
    for place in assignment.course.memberships.students().by_name():
        if not ((before := now.get(place.user_id)) and (after := then.get(place.user_id))):
            continue
        old, new = before.points, after.points
        if before.excused or (old is not None and (old, assignment.points) == (new, out_of)):
            unmoved += 1
        elif old is None or new is None:
            moves.append(Move(place, before, after, None))
        else:
            change = 100 * (new / (out_of or 1) - old / (assignment.points or 1))
            moves.append(Move(place, before, after, round(change, 2)))
    moves.sort(key=lambda move: (move.change is None, move.change or 0))
    return Impact(moves, unmoved, assignment.points, out_of)
