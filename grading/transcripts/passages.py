"""A run's texts, cut to what a page can hold. The rest of each is fetched when it is asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from agentcore.gateway.conversation import Message
from agentcore.gateway.steps import Step, ToolUse
from agentcore.runs.records import RunRecord

_SHOWN, _SHOWN_LINES, _BEFORE_MATCH = 1200, 14, 300
_MOST_IN_A_STEP = 12


@dataclass
class Passage:
    id: str
    label: str
    text: str
    # Set by `fold`.
    shown: str = ""
    matches: int = 0
    is_cut: bool = False

    def fold(self, query: re.Pattern[str] | None, most: int = _SHOWN) -> None:
        """To its start, or to its first match."""
        first = query.search(self.text) if query else None
        self.matches = len(query.findall(self.text)) if query and first else 0
        lines = self.text[:most].split("\n", _SHOWN_LINES)[:_SHOWN_LINES]
        start, end = 0, len("\n".join(lines))
        if first and first.end() > end:
            before = self.text[max(first.start() - _BEFORE_MATCH, 0) : first.start()]
            start = first.start() - len("\n".join(before.split("\n")[-3:]))
            end = first.end() + _BEFORE_MATCH
        self.is_cut = bool(start or self.text[end : end + 2].strip("\n"))
        self.shown = (
            "…" * bool(start)
            + self.text[start:end]
            + "…" * bool(self.text[end : end + 2].strip("\n"))
        )


@dataclass
class ShownStep:
    position: int  # among the calls, from 1
    step: Step
    before: list[Passage]  # what the agent sent, and what the model said
    uses: list[tuple[Passage, Passage | None]]  # each call, and its result
    comments: list[object] = field(default_factory=list)

    @property
    def passages(self) -> list[Passage]:
        return [*self.before, *(one for pair in self.uses for one in pair if one)]

    @property
    def matches(self) -> int:
        return sum(one.matches for one in self.passages)


def search_for(words: str) -> re.Pattern[str] | None:
    return re.compile(re.escape(words[:200]), re.IGNORECASE) if words.strip() else None


def shown_steps(steps: Sequence[Step]) -> list[ShownStep]:
    return [_shown(position, step) for position, step in enumerate(steps, 1)]


def other_passages(record: RunRecord) -> dict[str, Passage]:
    texts = {"output": record.output}
    texts |= {f"check-{at}": check.output for at, check in enumerate(record.checks)}
    texts |= {f"change-{at}": change.diff for at, change in enumerate(record.changes)}
    return {name: Passage(name, "", text) for name, text in texts.items()}


def _shown(position: int, step: Step) -> ShownStep:
    before = list(_few([(_sender(one), _whole(one)) for one in step.sent]))
    if step.reply and step.reply.text:
        before.append(("The model said", step.reply.text))
    uses, rest = step.uses[:_MOST_IN_A_STEP], step.uses[_MOST_IN_A_STEP:]
    pairs = [(use.call.name[:100], _arguments(use), use.result) for use in uses]
    if rest:
        calls = "\n".join(f"{use.call.name} {use.call.arguments}" for use in rest)
        pairs.append(
            (f"{len(rest)} more tools", calls, "\n".join(one.result or "" for one in rest))
        )
    return ShownStep(
        position,
        step,
        [Passage(f"{position}-{at}", *one) for at, one in enumerate(before)],
        [
            (
                Passage(f"{position}-call-{at}", f"The model called {name}", arguments),
                None
                if result is None
                else Passage(f"{position}-result-{at}", "The agent answered", result),
            )
            for at, (name, arguments, result) in enumerate(pairs)
        ],
    )


def _few(labelled: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    yield from labelled[:_MOST_IN_A_STEP]
    if rest := labelled[_MOST_IN_A_STEP:]:
        yield f"{len(rest)} more messages", "\n\n".join(f"{who}:\n{text}" for who, text in rest)


def _sender(message: Message) -> str:
    answering = message.answers and f" for {message.answers[:100]}"
    return f"The agent sent, as {message.role}{answering}"


def _whole(message: Message) -> str:
    calls = (f"{call.name} {call.arguments}" for call in message.tool_calls)
    return "\n".join(filter(None, [message.text, *calls]))


def _arguments(use: ToolUse) -> str:
    return "\n".join(f"{name}: {value}" for name, value in use.arguments)
