"""What the API sends and takes. The command line reads these too, so they need no Django."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

from agentcore.changes import Change
from agentcore.checks import CheckResult
from agentcore.gateway.transcript import Transcript
from agentcore.outcomes import Outcome, Reason
from agentcore.reports.report import Report, Tally


class Problems(BaseModel):
    problems: list[str]


class Course(BaseModel):
    id: int
    name: str
    role: str
    time_zone: str
    archived: bool


class Me(BaseModel):
    email: str
    name: str
    courses: list[Course]


class Item(BaseModel, from_attributes=True):
    id: str
    title: str
    points: float
    status: str
    earned: float | None
    evidence: str


class Receipt(BaseModel, from_attributes=True):
    receipt: UUID
    number: int
    uploaded_at: datetime
    file_name: str
    digest: str
    notes: list[str]


class Assignment(BaseModel):
    id: int
    course: int
    title: str
    points: float
    state: str
    due_at: datetime = Field(description="With your extension, if you have one.")
    closes_at: datetime
    is_open: bool
    released: bool
    attempts_left: int | None = Field(description="Null if there is no limit.")
    attempts_left_today: int | None
    handed_in: bool
    counting: UUID | None = Field(description="The receipt of your submission that counts.")
    grade: float | None = Field(description="Null until it is released and final.")
    grade_status: str | None


class Task(BaseModel):
    id: str
    kind: str
    goal: str


class AssignmentInFull(Assignment):
    instructions: str
    public_tasks: list[Task]
    submissions: list[Receipt] = Field(description="Your own, the latest first.")


class Hidden(Tally, frozen=True, from_attributes=True):
    trials: int | None
    by_kind: dict[str, Tally]
    reasons: dict[Reason, int]


class Submission(Receipt):
    assignment: int
    page: str
    days_late: int
    needs_confirming: bool = Field(description="It is late, and counts only once confirmed.")
    state: Literal["grading", "paused", "finished"] = Field(description="Of its public runs.")
    runs: int
    runs_finished: int
    uploads_ahead: int | None
    problems: list[str]
    advice: list[str]
    items: list[Item]
    report: Report | None = Field(description="Of the public tasks, once they have finished.")
    hidden: Hidden | None = Field(description="Null for a student until results are released.")
    points: float | None


class Run(BaseModel):
    task: str
    goal: str
    trial: int
    outcome: Outcome
    reason: Reason
    detail: str
    advice: str
    transcript: Transcript
    changes: list[Change]
    checks: list[CheckResult]
    output: str


class Grade(BaseModel):
    student: int = Field(description="Their id in this course.")
    name: str
    email: str
    student_id: str
    sections: list[str]
    status: str
    points: float | None = Field(description="Null unless it is final.")
    days_late: int
    submission: UUID | None


class Publishing(BaseModel):
    state: str
    proofs: int
    proofs_finished: int
    problems: list[str]


Reasons = Annotated[str, Field(max_length=2000)]


class Release(BaseModel, extra="forbid"):
    while_open: bool = False


class Extension(BaseModel, extra="forbid"):
    due_at: AwareDatetime | None = Field(description="Null ends the extension.")
    reason: Reasons = ""


class Override(BaseModel, extra="forbid"):
    points: float | None = Field(None, ge=0, le=100_000)
    excused: bool = False
    reason: Reasons


class Pushed(BaseModel):
    changes: list[str]
    notes: list[str]
    proving: dict[int, str] = Field(description="The title of each assignment being published.")
