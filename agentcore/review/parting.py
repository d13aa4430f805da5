"""Where runs of one task stop doing the same thing."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from agentcore.gateway.steps import Step
from agentcore.gateway.transcript import canonical


@dataclass(frozen=True)
class Parting:
    position: int  # among the calls, from 1
    how: str


def first_parting(trials: Sequence[Sequence[Step]]) -> Parting | None:
    """A model words its asides anew each time, so words count only if nothing else differs."""
    rows = list(enumerate(zip_longest(*trials), 1))
    for position, steps in rows:
        if None in steps:
            return Parting(position, "one had ended")
        if len({_calls(step) for step in steps}) > 1:
            return Parting(position, "the model did different things")
        if len({tuple(use.result for use in step.uses) for step in steps}) > 1:
            return Parting(position, "the same calls got different results")
    for position, steps in rows:
        if len({step.reply and step.reply.text for step in steps}) > 1:
            return Parting(position, "only the model's words differ")
    return None


def _calls(step: Step) -> Hashable:
    calls = tuple((use.call.name, canonical(use.call.arguments)) for use in step.uses)
    return calls, step.reply is None
