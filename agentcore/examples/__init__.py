"""What ships with Thrice: the starter task set, working agents, and flawed ones.

`python -m agentcore.examples DIR` writes them all out.
"""

from pathlib import Path

from agentcore import archives
from agentcore.examples.flaws import PROBE_FLAWS, TASK_FLAWS
from agentcore.limits import UploadLimits

STARTER_TASKS = Path(__file__).with_name("starter")
KIT = Path(__file__).with_name("kit")
AGENTS = Path(__file__).with_name("agents")
REFERENCE_AGENT = AGENTS / "reference.py"


def agent_sources() -> dict[str, str]:
    working = {path.stem: path.read_text("utf-8") for path in sorted(AGENTS.glob("*.py"))}
    flaws = {**TASK_FLAWS, **PROBE_FLAWS}
    return working | {
        name: flaw.applied_to(working["reference"]) for name, (_, flaw) in flaws.items()
    }


def starter_zip() -> bytes:
    return archives.pack(archives.read_path(STARTER_TASKS, UploadLimits()))
