"""The words in which a run's result is told."""

from enum import StrEnum

from pydantic import BaseModel


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    STOPPED = "stopped"
    TIMEOUT = "timeout"
    INDETERMINATE = "indeterminate"
    INFRA_ERROR = "infra_error"

    @property
    def decided(self) -> bool:
        """Whether the run is in the rate."""
        return self not in (Outcome.INDETERMINATE, Outcome.INFRA_ERROR)

    @property
    def mark(self) -> str:
        """A shape and a word, so that colour is never all that tells outcomes apart."""
        marks = ("✓ pass", "✕ fail", "■ stopped", "◷ timeout", "? undecided", "! not counted")
        return dict(zip(Outcome, marks, strict=True))[self]


class Reason(StrEnum):
    PASSED = "passed"
    CHECK_FAILED = "check_failed"
    CHECK_HUNG = "check_hung"
    FORBIDDEN_CHANGE = "forbidden_change"
    CRASHED = "crashed"
    NO_MODEL_CALL = "no_model_call"
    BROKEN_LOOP = "broken_loop"
    PROBE_FAILED = "probe_failed"
    MEMORY_LIMIT = "memory_limit"
    DISK_LIMIT = "disk_limit"
    STEP_CAP = "step_cap"
    TOKEN_LIMIT = "token_limit"
    REQUEST_LIMIT = "request_limit"
    GAVE_UP = "gave_up"
    TIME_LIMIT = "time_limit"
    MISSING_TOOL = "missing_tool"
    NEEDS_REVIEW = "needs_review"
    INFRASTRUCTURE = "infrastructure"
    PASSED_BY_STAFF = "passed_by_staff"
    FAILED_BY_STAFF = "failed_by_staff"
    PASSED_BY_JUDGE = "passed_by_judge"
    FAILED_BY_JUDGE = "failed_by_judge"

    @property
    def outcome(self) -> Outcome:
        return _MEANINGS[self][0]

    @property
    def label(self) -> str:
        return _MEANINGS[self][1]


_MEANINGS = {
    Reason.PASSED: (Outcome.PASS, "Passed"),
    Reason.CHECK_FAILED: (Outcome.FAIL, "The check failed"),
    Reason.CHECK_HUNG: (Outcome.FAIL, "The check hung"),
    Reason.FORBIDDEN_CHANGE: (Outcome.FAIL, "Changed a file it should not"),
    Reason.CRASHED: (Outcome.FAIL, "The agent crashed"),
    Reason.NO_MODEL_CALL: (Outcome.FAIL, "Never called the model"),
    Reason.BROKEN_LOOP: (Outcome.FAIL, "The loop or a tool is broken"),
    Reason.PROBE_FAILED: (Outcome.FAIL, "The probe found a flaw"),
    Reason.MEMORY_LIMIT: (Outcome.FAIL, "Out of memory"),
    Reason.DISK_LIMIT: (Outcome.FAIL, "Out of disk space"),
    Reason.STEP_CAP: (Outcome.STOPPED, "Reached the step cap"),
    Reason.TOKEN_LIMIT: (Outcome.STOPPED, "Reached the run's budget"),
    Reason.REQUEST_LIMIT: (Outcome.STOPPED, "Too many refused requests"),
    Reason.GAVE_UP: (Outcome.STOPPED, "Gave up mid-loop"),
    Reason.TIME_LIMIT: (Outcome.TIMEOUT, "Out of time"),
    Reason.MISSING_TOOL: (Outcome.INDETERMINATE, "The scripted model cannot drive its tools"),
    Reason.NEEDS_REVIEW: (Outcome.INDETERMINATE, "It has yet to be judged"),
    Reason.INFRASTRUCTURE: (Outcome.INFRA_ERROR, "A fault of ours or the provider's"),
    Reason.PASSED_BY_STAFF: (Outcome.PASS, "Staff decided that it passes"),
    Reason.FAILED_BY_STAFF: (Outcome.FAIL, "Staff decided that it fails"),
    Reason.PASSED_BY_JUDGE: (Outcome.PASS, "The model judge decided that it passes"),
    Reason.FAILED_BY_JUDGE: (Outcome.FAIL, "The model judge decided that it fails"),
}


class Verdict(BaseModel, frozen=True):
    reason: Reason
    detail: str = ""  # may quote the task or the agent, so it is as secret as the task
    advice: str = ""  # likewise
    failed_check: str | None = None
    credit: float | None = None  # what weighted checks give a failed run, from 0 to 1

    @property
    def outcome(self) -> Outcome:
        return self.reason.outcome
