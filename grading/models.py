"""Django looks for models here. Each is defined with its concept."""

from grading.providers.models import ModelTest
from grading.publishing.models import Proof
from grading.results.models import Attempt, Grading, Run
from grading.rubrics.models import Score
from grading.spending.models import Spend
from grading.submissions.models import Submission

__all__ = ["Attempt", "Grading", "ModelTest", "Proof", "Run", "Score", "Spend", "Submission"]
