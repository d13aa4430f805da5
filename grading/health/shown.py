"""Each task's findings, beside the causes that people gave for its failures."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count, Exists, OuterRef
from pydantic_core import from_json

from agentcore.review.health import FEWEST_AGENTS, task_health
from courses.assignments.models import Assignment
from courses.tasksets.models import Listing
from grading.results.models import Abstract, Purpose, Run
from grading.review.models import Category
from grading.review.queue import counting_gradings
from grading.rows import plain_rows

_MOST_CAUSES = 10


class _Causes:
    """Counted in runs, of submissions that count."""

    def __init__(self, assignment: Assignment) -> None:
        self.blamed: Counter[str] = Counter()  # by task, where staff found the task at fault
        self.of_tasks: dict[str, Counter[str]] = defaultdict(Counter)  # staff's alone
        self.of_class: Counter[tuple[str, str, bool]] = Counter()
        stands = Run.objects.filter(
            result=OuterRef("attempt"), grading__submissions__grades__isnull=False
        )
        given = assignment.causes.filter(Exists(stands), attempt__run__purpose=Purpose.TASK)
        rows = given.values_list("attempt__run__revision__name", "by_staff", "category", "line")
        for task, by_staff, category, line, runs in rows.annotate(Count("pk")):
            self.of_class[Category(category).label, line, by_staff] += runs
            if by_staff:
                self.of_tasks[task][line] += runs
                self.blamed[task] += runs * (category == Category.TASK)


def show_health(assignment: Assignment) -> dict[str, Any]:
    agents, causes = _tallies(assignment), _Causes(assignment)
    listed = {
        row[0]: row[1:]
        for row in assignment.listings.values_list("revision__name", "revision", "public")
    }
    version = assignment.task_set_version
    latest = version and version.task_set.versions.latest("number")
    editable = dict(
        Listing.objects.filter(version=latest or 0).values_list("revision__name", "revision")
    )
    found = task_health(sorted(listed), agents, causes.blamed)
    commonest = {task: lines.most_common(1) for task, lines in causes.of_tasks.items()}
    return {
        "agents": len(agents),
        "fewest": FEWEST_AGENTS,
        "rows": [
            (one, *listed[one.task], editable.get(one.task), commonest.get(one.task, []))
            for one in found
        ],
        "flagged": sum(bool(one.findings) for one in found),
        "latest": latest,
        "causes": [(*cause, runs) for cause, runs in causes.of_class.most_common(_MOST_CAUSES)],
    }


def _tallies(assignment: Assignment) -> list[Any]:
    """Of each agent that counts and has runs."""
    abstracts = Abstract.objects.filter(
        grading__in=counting_gradings(assignment), grading__reached_model=True
    )
    tallies = (from_json(text) for (text,) in plain_rows(abstracts.values_list("tallies")))
    return [one for one in tallies if one]
