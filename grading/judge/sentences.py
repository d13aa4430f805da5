"""The sentences in an assignment's tasks, and how much judging they will take."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import QuerySet

from agentcore.outcomes import Outcome, Reason
from agentcore.tasks import Task
from agentcore.tasks.checks import Sentence
from courses.assignments.models import Assignment
from courses.files import load_tree
from grading.judge.models import Judge, Judgement
from grading.queue.models import Priority
from grading.results.models import Grading, Purpose, Run


@dataclass(frozen=True)
class Sentences:
    for_a_judge: dict[int, str]  # by place among them all
    for_a_person: bool
    alone: bool  # The task has no other check.


@lru_cache(5000)
def sentences_of(digest: str) -> Sentences:
    task = Task.from_tree(load_tree(digest))
    found = [check for check in task.facts.checks if isinstance(check, Sentence)]
    rubric = {at: one.subject for at, one in enumerate(found) if one.type == "rubric"}
    return Sentences(rubric, len(rubric) < len(found), task.only_sentences)


@dataclass(frozen=True)
class Workload:
    """Of an assignment's tasks, by who has to read their runs."""

    tasks: int  # with a `rubric` check
    for_a_person: int  # whatever the judge does
    for_a_judge: int  # or for people, until a judge is trusted
    advisory: int
    students: int
    trials: int

    @property
    def runs(self) -> dict[str, int]:
        """If every student's agent gets through its other checks. With no students yet, for one."""
        names = ("for_a_person", "for_a_judge", "advisory")
        return {name: getattr(self, name) * (self.students or 1) * self.trials for name in names}


def workload(assignment: Assignment) -> Workload:
    tasks = list(map(sentences_of, assignment.listings.values_list("revision__digest", flat=True)))
    judged = [one for one in tasks if one.for_a_judge and not one.for_a_person]
    counting = sum(one.alone or assignment.rubric_checks_count for one in judged)
    return Workload(
        tasks=sum(bool(one.for_a_judge) for one in tasks),
        for_a_person=sum(one.for_a_person for one in tasks),
        for_a_judge=counting,
        advisory=len(judged) - counting,
        students=assignment.course.memberships.students().count(),
        trials=assignment.trials + assignment.extra_trials,
    )


def with_sentences(runs: QuerySet[Run]) -> QuerySet[Run]:
    """The finished runs of tasks that have a `rubric` check."""
    runs = runs.filter(purpose=Purpose.TASK, result__isnull=False)
    digests = runs.values_list("revision__digest", flat=True).distinct()
    return runs.filter(
        revision__digest__in=[one for one in digests if sentences_of(one).for_a_judge]
    )


def questions(judge: Judge, runs: QuerySet[Run]) -> Iterator[Judgement]:
    """Unsaved, and only of runs that passed every check that is code."""
    rows = (
        with_sentences(runs)
        .filter(result__outcome__in=(Outcome.PASS, Outcome.INDETERMINATE))
        .exclude(filing__case__stored_reason=Reason.MISSING_TOOL)
        .exclude(stored_reason=Reason.MISSING_TOOL)
        .values_list("result", "revision__digest")
    )
    for attempt, digest in rows.distinct().order_by("result"):
        for position, sentence in sentences_of(digest).for_a_judge.items():
            yield Judgement(
                judge=judge,
                attempt_id=attempt,
                position=position,
                sentence=sentence,
                priority=Priority.HIDDEN,
            )


def ask_about(judge: Judge, runs: QuerySet[Run]) -> None:
    Judgement.objects.bulk_create(questions(judge, runs), ignore_conflicts=True)


def ask_if_reading(grading: Grading) -> None:
    """For runs that come in after the judge was given the class's."""
    judges = Judge.objects.filter(
        assignment=grading.team.assignment_id, reading=True, retired=False
    )
    for judge in judges:
        ask_about(judge, grading.runs.all())
