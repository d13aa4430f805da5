"""How well a judge agrees with staff on its sample."""

from collections import Counter
from dataclasses import dataclass

from agentcore import stats
from agentcore.review.judge import Answer
from grading.judge.models import Judge


@dataclass(frozen=True)
class Calibration:
    wanted: int
    threshold: float
    drawn: int
    labelled: int
    cells: Counter[tuple[bool, str]]  # by label and answer, of those that have both

    @property
    def rows(self) -> list[tuple[bool, list[int]]]:
        return [(label, [self.cells[label, one] for one in Answer]) for label in (True, False)]

    @property
    def kappa(self) -> stats.Kappa | None:
        """Without its unknowns, which go to a person and so can do no harm."""
        return stats.cohens_kappa([counts[:2] for _, counts in self.rows])

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.kappa and (max(self.kappa.low, -1), min(self.kappa.high, 1))

    @property
    def lack(self) -> str:
        """Why it is not trusted, if it is not. A part of the sample could flatter it by chance."""
        paired, unknown = self.cells.total(), sum(counts[2] for _, counts in self.rows)
        if self.drawn < self.wanted:
            return f"Its sample has {self.drawn} of the {self.wanted} answers that it needs."
        if self.labelled < self.drawn:
            return f"Staff have labelled {self.labelled} of its sample of {self.drawn}."
        if paired < self.drawn:
            return f"It has answered {paired} of its sample of {self.drawn}."
        if 2 * unknown > paired:
            return f"It did not know, or could not be read, on {unknown} of {paired}."
        if not self.kappa:
            return "Staff and the judge gave one answer throughout, which shows nothing."
        if round(self.kappa.value, 9) < self.threshold:
            return f"Its kappa is below {self.threshold:g}."
        return ""


def calibration_of(judge: Judge) -> Calibration:
    sample = list(judge.judgements.filter(in_sample=True).values_list("label", "answer"))
    return Calibration(
        wanted=judge.assignment.judge_sample,
        threshold=judge.assignment.judge_threshold,
        drawn=len(sample),
        labelled=sum(label is not None for label, _ in sample),
        cells=Counter((label, answer) for label, answer in sample if answer and label is not None),
    )
