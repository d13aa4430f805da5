"""What another rubric would do to the class's grades."""

from collections.abc import Sequence
from dataclasses import replace

from courses.assignments.models import Assignment
from grading.grades.models import Progress
from grading.grades.moves import Impact, impact_of
from grading.grades.settling import Standings
from grading.results.models import Grading
from grading.rubrics.items import Item
from grading.rubrics.rubric import out_of
from grading.rubrics.scoring import score, with_evidence
from grading.submissions.models import Submission


def has_student_work(assignment: Assignment) -> bool:
    return Submission.objects.of_students(assignment).exists()


def impact_of_rubric(assignment: Assignment, rubric: Sequence[Item]) -> Impact:
    def rescored(standings: Standings) -> Standings:
        in_play = Submission.objects.of_students(assignment).in_play()
        for grading, evidence in with_evidence(
            Grading.objects.filter(pk__in=in_play.values("grading"))
        ):
            old = standings.get(grading.pk)
            if old and old.progress in (Progress.GRADED, Progress.INCOMPLETE):
                new = score(grading, evidence, rubric, assignment)
                progress = Progress.INCOMPLETE if new.points is None else Progress.GRADED
                standings[grading.pk] = replace(
                    old, progress=progress, points=new.points, merit=new.merit
                )
        return standings

    return impact_of(assignment, rescored, out_of(rubric))
