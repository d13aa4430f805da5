"""Django looks for models here. Each is defined with its concept."""

from grading.grades.models import Grade, GradeChange, Override, Pick
from grading.mail.models import Letter
from grading.providers.models import ModelTest
from grading.publishing.models import Proof
from grading.regrades.models import Regrade
from grading.results.models import Abstract, Attempt, Grading, Run
from grading.review.models import Decision
from grading.rubrics.models import Mark, Score
from grading.spending.models import Spend
from grading.submissions.models import Submission

__all__ = [
    "Abstract",
    "Attempt",
    "Decision",
    "Grade",
    "GradeChange",
    "Grading",
    "Letter",
    "Mark",
    "ModelTest",
    "Override",
    "Pick",
    "Proof",
    "Regrade",
    "Run",
    "Score",
    "Spend",
    "Submission",
]
