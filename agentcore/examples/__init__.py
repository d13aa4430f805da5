"""What ships with Thrice: the starter task set, working agents, and flawed ones.

A flaw is written as the lines in which it differs from the reference, which is what it teaches.
`python -m agentcore.examples DIR` writes them all out as whole programs.
"""

from dataclasses import dataclass
from pathlib import Path

from agentcore import archives
from agentcore.limits import UploadLimits
from agentcore.outcomes import Reason

STARTER_TASKS = Path(__file__).with_name("starter")
AGENTS = Path(__file__).with_name("agents")
REFERENCE_AGENT = AGENTS / "reference.py"


@dataclass(frozen=True)
class Flaw:
    summary: str
    reason: Reason  # of its failures on the starter set
    right: str
    wrong: str

    def source(self) -> str:
        _, _, code = REFERENCE_AGENT.read_text().partition("\n")
        return f'"""A flawed agent: {self.summary}."""\n{code.replace(self.right, self.wrong)}'


_START = "    client = OpenAI()\n"
_SAVE = "    target.write_text(text.replace(old, new))\n"
_FINISH = "            print(reply.content)\n"

FLAWS = {
    "claims_success": Flaw(
        "it says that it is done, and never calls the model",
        Reason.NO_MODEL_CALL,
        _START,
        f'    print("Done! All tests pass.")\n    return 0\n{_START}',
    ),
    "never_saves": Flaw(
        "its edit tool reports success and writes nothing", Reason.CHECK_FAILED, _SAVE, ""
    ),
    "leaves_backups": Flaw(
        "it leaves a backup beside each file that it edits",
        Reason.FORBIDDEN_CHANGE,
        _SAVE,
        f'    Path(f"{{target}}.bak").write_text(text)\n{_SAVE}',
    ),
    "forgets_replies": Flaw(
        "it leaves the model's replies out of the history",
        Reason.BROKEN_LOOP,
        "        history.append(reply.model_dump(exclude_none=True))\n",
        "",
    ),
    "stops_early": Flaw(
        "it runs the first tool call and does not loop",
        Reason.GAVE_UP,
        '"content": result})\n',
        '"content": result})\n        return 0\n',
    ),
    "never_stops": Flaw(
        "it answers the model's last word by starting again, without end",
        Reason.STEP_CAP,
        f"{_FINISH}            return 0\n",
        f"{_FINISH}            return main(goal)\n",
    ),
    "single_line_edits": Flaw(
        "its edit tool can replace only a single line",
        Reason.CHECK_FAILED,
        "text.replace(old, new)",
        'text.replace(old, new) if old.count("\\n") <= 1 else text',
    ),
    "loses_writes": Flaw(
        "its edit tool loses about one write in four, so its results vary",
        Reason.CHECK_FAILED,
        _SAVE,
        f"    if os.urandom(1)[0] % 4:\n    {_SAVE}",
    ),
    "crashes": Flaw(
        "it treats the SDK's reply object as a dictionary",
        Reason.CRASHED,
        _FINISH,
        '            print(reply["content"])\n',
    ),
}


def agent_sources() -> dict[str, str]:
    working = {path.stem: path.read_text() for path in sorted(AGENTS.glob("*.py"))}
    return working | {name: flaw.source() for name, flaw in FLAWS.items()}


def starter_zip() -> bytes:
    return archives.pack(archives.read_path(STARTER_TASKS, UploadLimits()))
