"""Gradings as Inspect logs. They hold hidden tasks, so they are for staff alone."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from agentcore.reports.inspect_logs.writing import LogFile, Sampled, write_inspect_log
from agentcore.reports.runlog import RunLine
from courses.assignments.models import Assignment
from grading.exports.bundles import emails_of, folder_of, team_of
from grading.exports.tables import causes_of, outcome_of
from grading.results.models import LIVE_PURPOSES, Attempt, Grading, Purpose, Run
from grading.submissions.models import Submission

_COLUMNS = (
    *("purpose", "public", "trial", "state", "stored_reason", "credit", "last_fault", "result"),
    *("revision__name", "revision__digest", "revision__kind", "revision__goal"),
    "result__packed_record",
)


def _counting(assignment: Assignment) -> QuerySet[Submission]:
    runs = Run.objects.filter(grading=OuterRef("grading"), purpose__in=LIVE_PURPOSES)
    return Submission.objects.of_students(assignment).counting().filter(Exists(runs)).with_members()


def choices(assignment: Assignment) -> list[tuple[str, str]]:
    """Whose each is, and its receipt."""
    return sorted((", ".join(emails_of(one)), str(one.receipt)) for one in _counting(assignment))


def logs_of(assignment: Assignment, submissions: Iterable[Submission]) -> Iterator[LogFile]:
    """For each, one of its agent on the assignment's tasks, and then one of its own suite."""
    causes = causes_of(assignment)
    for submission in submissions:
        grading = submission.grading
        runs = _runs(grading, causes)
        for purpose in LIVE_PURPOSES:
            if runs[purpose]:
                ending = "-suite" if purpose == Purpose.SUITE else ""
                yield write_inspect_log(
                    f"{team_of(submission)}-{submission.number}{ending}",
                    grading.created_at,
                    runs[purpose],
                    about={
                        "assignment": assignment.title,
                        "students": emails_of(submission),
                        "submission": submission.number,
                        "hidden_tasks_finished": grading.hidden_summary is not None,
                    },
                )


def _runs(grading: Grading, causes: dict[int, str]) -> dict[str, list[Sampled]]:
    found: dict[str, list[Sampled]] = {purpose: [] for purpose in LIVE_PURPOSES}
    rows = grading.runs.filter(purpose__in=LIVE_PURPOSES).order_by("pk")
    versions = {"model": grading.model, "runtime": grading.runtime}
    for run in rows.values(*_COLUMNS):
        packed = run["result__packed_record"]
        record = Attempt(packed_record=packed).unpack() if packed else None
        # Once a person or a judge has decided, the record's own verdict is no longer the run's.
        verdict = (
            record.verdict if record and record.verdict.reason == run["stored_reason"] else None
        )
        line = RunLine.model_validate(
            (verdict.model_dump(exclude_defaults=True) if verdict else {})
            | ({"detail": run["last_fault"]} if run["last_fault"] and not record else {})
            | (record.usage() if record else {})
            | {
                "task": run["revision__name"],
                "task_hash": run["revision__digest"],
                "kind": run["revision__kind"],
                "trial": run["trial"],
                "outcome": outcome_of(run["state"], run["stored_reason"]),
                "reason": run["stored_reason"] or run["state"],
                "credit": run["credit"],
                "cause": causes.get(run["result"]),
                "versions": versions,
            }
        )
        found[run["purpose"]].append(Sampled(line, record, run["revision__goal"], run["public"]))
    return found


class _Pipe(io.RawIOBase):
    """Holds what a zip has written until it is sent."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.held += data
        return len(data)

    def drain(self) -> bytes:
        data, self.held = bytes(self.held), bytearray()
        return data


def class_zip(assignments: Sequence[Assignment]) -> Iterator[bytes]:
    """Sent as it is made, since a class's transcripts may be more than memory should hold."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        for assignment in assignments:
            submissions = _counting(assignment).select_related("grading").order_by("pk")
            for log in logs_of(assignment, submissions):
                bundle.writestr(f"{folder_of(assignment)}/{log.name}", log.data)
                yield pipe.drain()
    yield pipe.drain()
