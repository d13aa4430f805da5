"""What an upload was found to hold, and the materials that it is graded with."""

from pydantic import BaseModel

from agentcore.audit.logs import LogReview
from agentcore.audit.suite import Listed
from agentcore.tasks import Plan


class Contents(BaseModel, frozen=True):
    problems: list[str] = []  # with parts that are missing or cannot be used
    files: dict[str, str] = {}  # the path of each named file that is there
    code: str = ""  # the digest of what hidden tests run on
    test_groups: dict[str, str] = {}

    suite: list[Listed] = []
    unreadable: dict[str, list[str]] = {}
    plan: Plan = Plan()
    log: LogReview | None = None
    log_problem: str = ""

    suite_agent: str = ""  # empty if the suite is not run
    private_agent: bool = False
    borrows_agent: bool = False  # from the earlier assignment
    flawed_agents: dict[str, str] = {}
    working_agent: str = ""  # a task that fails this one too has caught nothing
