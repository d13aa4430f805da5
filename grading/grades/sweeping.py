"""Estimates luck in a worker's spare moments, since a class's worth would hold up a page."""

from django.db import transaction

from grading.grades.luck import estimate_luck
from grading.grades.settling import settle_gradings
from grading.results.models import Grading
from grading.rubrics.models import Score
from grading.rubrics.rubric import rubric_of
from grading.rubrics.scoring import with_evidence


def estimate_some_luck(most: int) -> bool:
    """Whether there was any to estimate."""
    waiting = Score.objects.filter(luck_is_due=True, grading__submissions__grades__isnull=False)
    read_at = dict(waiting.values_list("grading", "computed_at")[:most])
    if not read_at:
        return False
    gradings = Grading.objects.filter(pk__in=read_at)
    found = {
        grading.pk: estimate_luck(rubric_of(grading.team.assignment), evidence)
        for grading, evidence in with_evidence(gradings)
    }
    with transaction.atomic():
        for pk, luck in found.items():
            unchanged = Score.objects.filter(grading=pk, computed_at=read_at[pk])
            unchanged.update(luck=luck.model_dump(), luck_is_due=False)
        settle_gradings(gradings)
    return True
