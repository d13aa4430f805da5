"""Scores gradings from what is stored of them. Scoring again runs nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from django.db.models import QuerySet

from courses.assignments.models import Assignment
from courses.tasksets.models import Listing
from grading.grades.luck import varies
from grading.grades.settling import settle_gradings
from grading.results.findings import findings_of
from grading.results.models import Grading
from grading.rubrics.evidence import Evidence
from grading.rubrics.items import Item, Line
from grading.rubrics.items.others import Manual
from grading.rubrics.items.runs import PassRate
from grading.rubrics.models import Mark, Score
from grading.rubrics.rubric import rubric_of, total


def with_evidence(gradings: QuerySet[Grading]) -> Iterator[tuple[Grading, Evidence]]:
    marks: dict[tuple[int, str], dict[str, tuple[float, str]]] = defaultdict(dict)
    for mark in Mark.objects.filter(team__in=gradings.values("team")).order_by("pk"):
        own = marks[mark.team_id, mark.upload_digest]
        if mark.share is None:
            own.pop(mark.item, None)
        else:
            own[mark.item] = mark.share, mark.comment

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
    return {item.id: item.line(evidence) for item in rubric}


def score(
    grading: Grading, evidence: Evidence, rubric: Sequence[Item], assignment: Assignment
) -> Score:
    lines = judge(rubric, evidence)
    points = total(rubric, lines)
    # Nobody marks every upload, and on a live model only one has its hidden tasks run.
    merit = total([item for item in rubric if not isinstance(item, Manual)], lines)
    if assignment.defers_hidden:
        public = evidence.findings.public
        merit = None if public is None else PassRate(tasks="public").judge(evidence).share or 0
    return Score(
        grading_id=grading.pk,
        points=points,
        merit=merit,
        unmarked=sum(isinstance(one, Manual) and lines[one.id].share is None for one in rubric),
        luck_is_due=points is not None and varies(evidence),
        lines={item: line.model_dump(exclude_defaults=True) for item, line in lines.items()},
    )


def rescore(gradings: QuerySet[Grading], why: str = "") -> None:
    """Call it in a transaction. Students whose grades move are told `why`."""

    @cache
    def terms(assignment_id: int) -> tuple[list[Item], Assignment]:
        assignment = Assignment.objects.get(pk=assignment_id)
        return rubric_of(assignment), assignment

    Score.objects.bulk_create(
        [
            score(one, found, *terms(one.team.assignment_id))
            for one, found in with_evidence(gradings)
        ],
        update_conflicts=True,
        unique_fields=["grading"],
        update_fields=[
            "points",
            "merit",
            "unmarked",
            "luck",
            "luck_is_due",
            "lines",
            "computed_at",
        ],
    )
    settle_gradings(gradings, why)
