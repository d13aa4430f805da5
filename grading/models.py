"""Django looks for models here. Each is defined with its concept."""

from grading.appeals.models import Appeal, Remark
from grading.grades.models import Grade, GradeChange, Override, Pick
from grading.judge.models import Judge, Judgement
from grading.lti.models import Column, Connection, Launch, Passback, Platform, Seat, ToolKey
from grading.mail.models import Letter
from grading.providers.models import ModelTest
from grading.publishing.models import Proof
from grading.queue.models import Worker
from grading.regrades.models import Regrade
from grading.results.models import Abstract, Attempt, Grading, Run
from grading.review.models import Case, Cause, Comment, Decision, Filing
from grading.rubrics.models import Mark, Score
from grading.spending.models import Spend
from grading.submissions.models import Submission

__all__ = [
    "Abstract",
    "Appeal",
    "Attempt",
    "Case",
    "Cause",
    "Column",
    "Comment",
    "Connection",
    "Decision",
    "Filing",
    "Grade",
    "GradeChange",
    "Grading",
    "Judge",
    "Judgement",
    "Launch",
    "Letter",
    "Mark",
    "ModelTest",
    "Override",
    "Passback",
    "Pick",
    "Platform",
    "Proof",
    "Regrade",
    "Remark",
    "Run",
    "Score",
    "Seat",
    "Spend",
    "Submission",
    "ToolKey",
    "Worker",
]
