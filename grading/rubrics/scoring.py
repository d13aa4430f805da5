"""Scores gradings from what is stored of them. Scoring again runs nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from django.db.models import QuerySet
from django.utils import timezone

from courses.assignments.models import Assignment
from courses.tasksets.models import Listing
from grading.results.findings import findings_of
from grading.results.models import Grading
from grading.rubrics.evidence import Evidence
from grading.rubrics.items import Item, Line
from grading.rubrics.models import Mark, Score
from grading.rubrics.rubric import rubric_of, total


def with_evidence(gradings: QuerySet[Grading]) -> Iterator[tuple[Grading, Evidence]]:
    marks: dict[tuple[int, str], dict[str, tuple[float, str]]] = defaultdict(dict)
    for mark in Mark.objects.filter(team__in=gradings.values("team")).order_by("pk"):
        marks[mark.team_id, mark.upload_digest][mark.item] = mark.share, mark.comment

    @cache
    def must_pass(version_id: int | None) -> frozenset[str]:
        listed = Listing.objects.filter(version=version_id or 0, revision__must_pass=True)
        return frozenset(listed.values_list("revision__name", flat=True))

    for grading in gradings.select_related("team", "abstract", "baseline__abstract").iterator(100):
        earlier = findings_of(grading.baseline) if grading.baseline else None
        evidence = Evidence(
            has_agent=bool(grading.agent_digest),
            contents=grading.contents,
            findings=findings_of(grading),
            k=grading.trials,
            must_pass=must_pass(grading.task_set_version_id),
            baseline=(earlier.public or []) + (earlier.hidden or []) if earlier else None,
            marks=marks[grading.team_id, grading.upload_digest],
        )
        yield grading, evidence


def judge(rubric: Sequence[Item], evidence: Evidence) -> dict[str, Line]:
    return {item.id: item.judge(evidence) for item in rubric}


def rescore(gradings: QuerySet[Grading]) -> None:
    """Call it in a transaction."""
    # Before anything is read, so that whoever writes last has seen the latest rubric and marks.
    list(gradings.select_for_update(of=["self"]).order_by("pk").values_list("pk"))
    rubric_for = cache(lambda pk: rubric_of(Assignment.objects.get(pk=pk)))
    scores = []
    for grading, evidence in with_evidence(gradings):
        rubric = rubric_for(grading.team.assignment_id)
        lines = judge(rubric, evidence)
        scores.append(
            Score(
                grading_id=grading.pk,
                points=total(rubric, lines),
                lines={
                    item: line.model_dump(exclude_defaults=True) for item, line in lines.items()
                },
                computed_at=timezone.now(),
            )
        )
    Score.objects.bulk_create(
        scores,
        update_conflicts=True,
        unique_fields=["grading"],
        update_fields=["points", "lines", "computed_at"],
    )
