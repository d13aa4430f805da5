"""Which submission counts, and what it comes to. It reads and writes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from statistics import fmean

from courses.assignments.models import Assignment, Counts
from courses.deadlines.windows import Window, penalty
from grading.grades.luck import Luck
from grading.grades.models import Grade, Override, Progress


@dataclass(frozen=True)
class Standing:
    """Of a grading."""

    progress: Progress
    is_attempt: bool = True
    points: float | None = None
    merit: float | None = None  # what "the best" goes by
    luck: Luck | None = None


@dataclass(frozen=True)
class Upload:
    id: int
    team: int
    members: Sequence[int]
    at: datetime
    picked_at: datetime | None
    grading: int
    standing: Standing


@dataclass
class Records:
    """Of one assignment, by student."""

    assignment: Assignment
    uploads: dict[int, list[Upload]] = field(default_factory=lambda: defaultdict(list))
    extensions: dict[int, datetime] = field(default_factory=dict)
    overrides: dict[int, Override] = field(default_factory=dict)


def reckon(records: Sequence[Records], users: set[int], slip_days: int) -> Iterator[Grade]:
    """`records` come in order of due date, which is the order in which slip days are spent."""
    left: dict[int, int] = defaultdict(lambda: slip_days)
    for one in records:
        reckoner = _Reckoner(one, left)
        yield from map(reckoner.grade, users & (one.uploads.keys() | one.overrides.keys()))


class _Reckoner:
    def __init__(self, records: Records, slip_days_left: dict[int, int]) -> None:
        self._records, self._assignment = records, records.assignment
        window = self._assignment.window
        self._window: Callable[[int], Window] = cache(
            lambda user: window.extended_to(records.extensions.get(user))
        )
        self._eligible = {user: self._sift(own) for user, own in records.uploads.items()}
        self._slip: dict[int, int] = defaultdict(int)
        for user in records.uploads if self._assignment.spends_slip_days else ():
            if not (user in records.overrides and records.overrides[user].excused):
                # Not by the best, or the days left would tell a student about hidden results.
                days = self._window(user).days_late(self._chosen(user).at)
                self._slip[user] = min(days, slip_days_left[user])
                slip_days_left[user] -= self._slip[user]

    def _sift(self, uploads: Sequence[Upload]) -> list[Upload]:
        """Those that may count: no later ones unless confirmed, and of those the latest team's."""
        eligible: list[Upload] = []
        for upload in self._attempts(uploads):
            if upload.picked_at or not eligible or not self._is_later(upload, eligible[-1]):
                eligible.append(upload)
        return [one for one in eligible if one.team == eligible[-1].team]

    @staticmethod
    def _attempts(uploads: Sequence[Upload]) -> list[Upload]:
        return [one for one in uploads if one.standing.is_attempt] or list(uploads)

    def _is_later(self, upload: Upload, than: Upload) -> bool:
        windows = map(self._window, upload.members)
        return any(window.days_late(upload.at) > window.days_late(than.at) for window in windows)

    def _chosen(self, user: int) -> Upload:
        if self._assignment.counts == Counts.PICK:
            return max(self._eligible[user], key=lambda one: (one.picked_at or one.at, one.id))
        return self._eligible[user][-1]

    def _penalty(self, user: int, upload: Upload) -> float:
        days = self._window(user).days_late(upload.at)
        return penalty(days, self._slip[user], self._assignment.late_penalty)

    def _best(self, uploads: Sequence[Upload]) -> tuple[Upload, Progress]:
        """For the team as a whole, after its members' penalties. Of equals, the latest."""
        known = [one for one in uploads if one.standing.merit is not None]
        best = max(
            reversed(known or uploads),
            key=lambda one: round(
                (one.standing.merit or 0) * fmean(100 - self._penalty(m, one) for m in one.members),
                6,
            ),
        )
        rivals = (one.standing for one in uploads if one is not best)
        open_ = [one.progress for one in rivals if one.merit is None]
        if Progress.OUTDATED in open_:
            return best, Progress.OUTDATED
        return best, open_[0] if open_ else best.standing.progress

    def grade(self, user: int) -> Grade:
        grade = Grade(assignment=self._assignment, user_id=user)
        if eligible := self._eligible.get(user):
            upload = self._chosen(user)
            grade.progress = upload.standing.progress
            if self._assignment.counts == Counts.BEST:
                upload, grade.progress = self._best(eligible)
                grade.best_of = len({one.grading for one in eligible})
            newest = self._attempts(self._records.uploads[user])[-1]
            grade.unconfirmed_id = None if newest is eligible[-1] else newest.id
            self._fill(grade, upload)
        if (override := self._records.overrides.get(user)) and (
            override.excused or override.points is not None
        ):
            grade.excused, grade.overridden = override.excused, not override.excused
            grade.points, grade.rerun_move, grade.could_cross = override.points, None, ""
        return grade

    def _fill(self, grade: Grade, upload: Upload) -> None:
        user, standing = grade.user_id, upload.standing
        grade.submission_id = upload.id
        grade.closes_at = max(self._window(member).closes_at for member in upload.members)
        grade.days_late = self._window(user).days_late(upload.at)
        grade.slip_days = self._slip[user]
        grade.penalty = self._penalty(user, upload)
        if grade.progress != Progress.GRADED or standing.points is None:
            return
        kept = 1 - grade.penalty / 100
        grade.score, grade.points = standing.points, round(standing.points * kept, 2)
        if luck := standing.luck:
            grade.rerun_move = round(luck.move * kept, 2)
            lines = self._assignment.course.grade_lines
            grade.could_cross = luck.crossing(standing.points, kept, self._assignment.points, lines)
