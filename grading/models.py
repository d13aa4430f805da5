"""Django looks for models here. Each is defined with its concept."""

from grading.publishing.models import Proof
from grading.results.models import Attempt, Grading, Run
from grading.rubrics.models import Score
from grading.submissions.models import Submission

__all__ = ["Attempt", "Grading", "Proof", "Run", "Score", "Submission"]
