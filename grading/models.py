"""Django looks for models here. Each is defined with its concept."""

from grading.providers.models import ModelTest
from grading.publishing.models import Proof
from grading.results.models import Abstract, Attempt, Grading, Run
from grading.review.models import Decision
from grading.rubrics.models import Mark, Score
from grading.spending.models import Spend
from grading.submissions.models import Submission

__all__ = [
    "Abstract",
    "Attempt",
    "Decision",
    "Grading",
    "Mark",
    "ModelTest",
    "Proof",
    "Run",
    "Score",
    "Spend",
    "Submission",
]
