"""Everything that is kept of one attempt at a run."""

import hashlib
from typing import Any, Self

from pydantic import BaseModel

from agentcore.audit.examination import Examination
from agentcore.changes import Change
from agentcore.checks import CheckResult
from agentcore.errors import ProviderError
from agentcore.gateway.meter import Spent
from agentcore.gateway.transcript import Transcript
from agentcore.outcomes import Reason, Verdict
from agentcore.runs.verdicts import judge_folder
from agentcore.text import printable


class RunRecord(BaseModel, frozen=True):
    verdict: Verdict
    transcript: Transcript = Transcript()
    changes: list[Change] = []
    own_logs: list[str] = []
    checks: list[CheckResult] = []
    output: str = ""
    exit_code: int | None = None
    seconds: float = 0
    spent: Spent = Spent()  # with what the gateway itself asked, and calls left unanswered
    provider_at_fault: bool = False
    examination: Examination | None = None  # when the work was to examine the task itself
    tests: tuple[int, int] | None = None  # passed, and in all, when it was to run hidden tests

    @classmethod
    def void(cls, cause: object, **known: Any) -> Self:
        verdict = Verdict(reason=Reason.INFRASTRUCTURE, detail=printable(str(cause)))
        return cls(verdict=verdict, provider_at_fault=isinstance(cause, ProviderError), **known)

    def with_advice_counted(self) -> Self:
        """As it would be if its advisory checks were part of the verdict."""
        if not any(check.advisory for check in self.checks):
            return self
        checks = [check.model_copy(update={"advisory": False}) for check in self.checks]
        verdict = self.verdict
        if verdict.reason in (
            Reason.PASSED,
            Reason.NEEDS_REVIEW,
            Reason.CHECK_FAILED,
            Reason.CHECK_HUNG,
        ):
            verdict = judge_folder([], checks).model_copy(update={"advice": verdict.advice})
        return self.model_copy(update={"checks": checks, "verdict": verdict})

    def usage(self) -> dict[str, int]:
        replies, calls = self.transcript.replies, self.transcript.calls
        return {
            "steps": len(replies),
            "tool_calls": sum(len(reply.tool_calls) for reply in replies),
            "tokens_in": sum(call.tokens_in for call in calls),
            "tokens_out": sum(call.tokens_out for call in calls),
        }

    def versions(self, goal: str) -> dict[str, str]:
        """Hashes of the agent's system prompt and tool descriptions, if it sent any."""
        transcript = self.transcript
        system = next((one.text for one in transcript.messages if one.role == "system"), "")
        parts = {
            "system_prompt": system.replace(goal, ""),
            "tools": "".join(tool.model_dump_json() for tool in transcript.tools),
        }
        return {
            name: hashlib.sha256(text.encode()).hexdigest()[:16]
            for name, text in parts.items()
            if text
        }
