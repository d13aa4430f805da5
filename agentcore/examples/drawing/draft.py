"""What a template draws, and the task folder made from it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from agentcore.examples.drawing import judge
from agentcore.examples.drawing.dice import Dice
from agentcore.trees import Entry, Tree

# There are many right ways to write these, so a changed one is judged by what it does.
_CODE = (".py", ".sh", ".sql")


@dataclass(frozen=True)
class Draft:
    goal: str  # with alternatives, for `Dice.say`
    start: judge.Files
    solution: judge.Files
    refusal: str = ""  # makes it negative, and the solution is dropped
    probes: list[judge.Probe] = field(default_factory=list)
    runs: list[judge.Run] = field(default_factory=list)
    allowed: list[str] = field(default_factory=list)  # by default, the solution's files

    def folder(self, kind: str, dice: Dice) -> Tree:
        start = _clutter(dice) | self.start
        solution = {} if self.refusal else self.solution
        solved = start | solution
        read = [path for path in solved if not (path in solution and path.endswith(_CODE))]
        probes = [*self.probes, *(["meaning", path] for path in read)]
        expected = {
            "probes": [(probe, judge.observe(solved, probe)) for probe in probes],
            "runs": self.runs,
            "declines": bool(self.refusal),
        }
        opening = f"<|||{dice.name()} asks: |A request from {dice.name()}: |One for today. >"
        facts = {
            "kind": kind,
            "goal": dice.say(f"{opening}{self.goal}<||| Thanks.| Leave the rest as it is.>"),
            "allowed_changes": self.allowed or list(solution),
            "reference_reply": self.refusal and f"I have changed nothing. {self.refusal}",
        }
        files = {
            "task.yaml": yaml.safe_dump(facts, sort_keys=False, allow_unicode=True),
            "check.py": Path(judge.__file__).read_text("utf-8"),
            "checks/expected.json": json.dumps(expected, indent=1),
            **{f"start/{path}": text for path, text in start.items()},
            **{f"reference/{path}": text for path, text in solution.items()},
        }
        return {path: Entry(text.encode()) for path, text in files.items()}


def _clutter(dice: Dice) -> judge.Files:
    note = "<Ring|Write to|Pay> {} about the {} <order|delivery|repairs> by {}.\n"
    return {
        dice.path("notes office misc", "todo memo reminder", ".txt"): dice.say(
            note.format(dice.name(), dice.word(), dice.date())
        )
        for _ in range(dice.randint(0, 2))
    }
