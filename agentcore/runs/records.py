"""Everything that is kept of one attempt at a run."""

from typing import Any, Self

from pydantic import BaseModel

from agentcore.changes import Change
from agentcore.checks import CheckResult
from agentcore.gateway.transcript import Transcript
from agentcore.outcomes import Reason, Verdict
from agentcore.text import printable


class RunRecord(BaseModel, frozen=True):
    verdict: Verdict
    transcript: Transcript = Transcript()
    changes: list[Change] = []
    check: CheckResult | None = None
    output: str = ""
    exit_code: int | None = None
    seconds: float = 0

    @classmethod
    def void(cls, cause: object, **known: Any) -> Self:
        verdict = Verdict(reason=Reason.INFRASTRUCTURE, detail=printable(str(cause)))
        return cls(verdict=verdict, **known)

    def usage(self) -> dict[str, int]:
        replies, calls = self.transcript.replies, self.transcript.calls
        return {
            "steps": len(replies),
            "tool_calls": sum(len(reply.tool_calls) for reply in replies),
            "tokens_in": sum(call.tokens_in for call in calls),
            "tokens_out": sum(call.tokens_out for call in calls),
        }
