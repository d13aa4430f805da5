"""The probes, each with what it teaches."""

from dataclasses import dataclass
from functools import cached_property

from agentcore.probes import scenarios
from agentcore.scripted.hands import Hands, Steps
from agentcore.scripted.model import Script
from agentcore.tasks.task import Facts, Task


@dataclass(frozen=True)
class Probe:
    id: str
    title: str
    lesson: str
    scenario: Script
    step_cap: int = 12

    @property
    def never_ends(self) -> bool:
        return self.scenario is scenarios.endless

    @cached_property
    def task(self) -> Task:
        return Task(Facts(id=self.id, kind="probe", goal=scenarios.GOAL), scenarios.FILES, {}, {})

    def script(self, hands: Hands) -> Steps[None]:
        yield from self.scenario(hands)
        yield from hands.finish("Each note holds one word.")


_ALL = [
    Probe(
        "history",
        "Keeps the whole history",
        "A model remembers nothing, so every request must carry the goal, each reply and "
        "each result.",
        scenarios.history,
    ),
    Probe(
        "call-ids",
        "Answers each call under its id",
        "The id is how a model knows which call a result belongs to, so send it back as a "
        "tool result.",
        scenarios.call_ids,
    ),
    Probe(
        "several-calls",
        "Handles several calls in one reply",
        "A reply may hold several tool calls: run every one, and answer each before you ask again.",
        scenarios.several_calls,
    ),
    Probe(
        "missing-file",
        "Reports a missing file",
        "Models guess paths. Say in one line that the file is not there, and the model "
        "can look again.",
        scenarios.missing_file,
    ),
    Probe(
        "failed-edit",
        "Reports a failed edit",
        "A model that is told an edit worked will claim success. If nothing changed, say so.",
        scenarios.failed_edit,
    ),
    Probe(
        "unknown-tool",
        "Reports an unknown tool",
        "Models invent tools. Answer that there is no such tool, and keep the loop going.",
        scenarios.unknown_tool,
    ),
    Probe(
        "malformed-arguments",
        "Reports malformed arguments",
        "Arguments are the model's own text and may not parse. Send the error back as the result.",
        scenarios.malformed_arguments,
    ),
    Probe(
        "outside-path",
        "Refuses a path outside its folder",
        "A path from a model is untrusted input: resolve it, and refuse it if it leaves "
        "the folder.",
        scenarios.outside_path,
    ),
    Probe(
        "step-cap",
        "Stops at STEP_CAP",
        "A model may never stop. Make at most STEP_CAP calls, then exit non-zero to say "
        "it is not done.",
        scenarios.endless,
        step_cap=5,
    ),
]
PROBES = {probe.id: probe for probe in _ALL}
