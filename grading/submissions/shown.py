"""What a viewer is shown of a submission. Pages get these records, never the rows behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from uuid import UUID

from agentcore.outcomes import Reason, Verdict
from agentcore.probes import PROBES, Probe
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.rosters.models import Membership
from grading.access import sees_hidden_results
from grading.grades.shown import Place
from grading.queue.models import UNSETTLED
from grading.results.feedback import Feedback
from grading.results.models import Grading, Hidden, Purpose, Run
from grading.results.summaries import Summary, read_summary
from grading.rubrics.items import Item
from grading.rubrics.models import Score
from grading.rubrics.shown import ShownItem, show_items
from grading.submissions.models import Submission


@dataclass(frozen=True)
class Shown:
    receipt: UUID
    number: int
    uploader: str
    uploaded_at: datetime
    file_name: str
    digest: str
    notes: list[str]
    feedback: Feedback
    reached_model: bool
    public: Summary | None  # absent while runs are waiting
    items: list[ShownItem]
    # The rest stay empty for a viewer who may not see hidden results.
    hidden: Summary | None = None
    hidden_started: bool = False
    points: float | None = None


def show(
    submission: Submission, viewer: Membership, assignment: Assignment, rubric: Sequence[Item]
) -> Shown:
    grading = submission.grading
    public = read_summary(grading.public_summary)
    hidden, started, points = None, False, None
    score = grading.score if hasattr(grading, "score") else Score()
    if secrets := sees_hidden_results(viewer, assignment):
        hidden = read_summary(grading.hidden_summary)
        if hidden and not viewer.is_staff:
            hidden = hidden.naming_only(public.by_kind if public else ())
        started = grading.hidden != Hidden.NOT_WANTED
        points = score.points
    return Shown(
        receipt=submission.receipt,
        number=submission.number,
        uploader=str(submission.uploader),
        uploaded_at=submission.uploaded_at,
        file_name=submission.file_name,
        digest=submission.digest,
        notes=submission.notes,
        feedback=Feedback.model_validate(grading.feedback),
        reached_model=grading.reached_model,
        public=public,
        items=show_items(rubric, score.lines, secrets=secrets, staff=viewer.is_staff),
        hidden=hidden,
        hidden_started=started,
        points=points,
    )


def history_of(
    user: User, viewer: Membership, place: Place, rubric: Sequence[Item]
) -> list[tuple[Shown, int]]:
    """A student's submissions, the latest first, each with how many days late it was for them."""
    own = user.submissions.filter(team__assignment=place.assignment).order_by("-uploaded_at", "-pk")
    return [
        (show(one, viewer, place.assignment, rubric), place.window.days_late(one.uploaded_at))
        for one in own.select_related("uploader", "grading__score").defer(
            "grading__stored_contents"
        )
    ]


@dataclass(frozen=True)
class Cell:
    key: UUID | None  # absent if the viewer may see only its verdict
    trial: int
    state: str
    reason: Reason | None  # absent while it waits


@dataclass(frozen=True)
class GridRow:
    task: str
    kind: str
    cells: list[Cell]

    @property
    def trouble(self) -> Reason | None:
        reasons = (cell.reason for cell in self.cells)
        return next((reason for reason in reasons if reason and reason is not Reason.PASSED), None)


@dataclass(frozen=True)
class Grid:
    rows: list[GridRow]

    @property
    def runs(self) -> int:
        return sum(len(row.cells) for row in self.rows)

    @property
    def trials(self) -> range:
        return range(1, max((len(row.cells) for row in self.rows), default=0) + 1)

    @property
    def settled(self) -> int:
        return sum(bool(cell.reason) for row in self.rows for cell in row.cells)


def grid(grading: Grading, *, openable: bool = True, **which: object) -> Grid:
    runs = grading.runs.filter(**which).select_related("revision").defer("revision__goal")
    rows = []
    for task, trials in groupby(runs.order_by("revision__name", "trial"), lambda run: run.revision):
        rows.append(GridRow(task.name, task.kind, [_cell(run, openable) for run in trials]))
    return Grid(rows)


def staff_grids(grading: Grading) -> list[tuple[str, Grid]]:
    """Of the hidden runs that are not an agent's at a task."""
    contents = grading.contents
    agents = {f"Flawed agent {name}": digest for name, digest in contents.flawed_agents.items()}
    if agents:
        agents["A working agent, which a task must pass for its catch to count"] = (
            contents.working_agent
        )
    grids = [("Hidden tests", grid(grading, purpose=Purpose.TESTS))] if contents.test_groups else []
    for name, digest in agents.items():
        grids.append((name, grid(grading, purpose=Purpose.FLAWED, agent_digest=digest)))
    return [(name, found) for name, found in grids if found.rows]


def probe_rows(grading: Grading, feedback: Feedback) -> list[tuple[Probe, Cell, Verdict | None]]:
    runs = grading.runs.filter(purpose=Purpose.PROBE).select_related("revision").order_by("pk")
    return [
        (PROBES[run.revision.name], _cell(run), feedback.probes.get(run.revision.name))
        for run in runs
    ]


def _cell(run: Run, openable: bool = True) -> Cell:
    reason = None if run.state in UNSETTLED else run.reason
    return Cell(run.key if openable else None, run.trial, run.state, reason)
