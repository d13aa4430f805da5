"""The one place where evidence becomes a verdict. An agent's claim of success is not evidence."""

import re
from collections.abc import Sequence

from agentcore.checks import CheckResult
from agentcore.gateway.session import Limit, Session
from agentcore.outcomes import Reason, Verdict
from agentcore.sandbox import Exceeded, Result
from agentcore.scripted.model import ScriptedModel
from agentcore.text import count, ending, last_line, printable, shorten, some


def _verdict(reason: Reason, detail: str, failed_check: str | None = None) -> Verdict:
    return Verdict(reason=reason, detail=printable(detail), failed_check=failed_check)


def judge_conduct(result: Result, session: Session) -> Verdict | None:
    """Why the agent cannot be said to have finished, if it cannot."""
    return (
        _out_of_resources(result, session)
        or _left_the_script(session)
        or _past_a_limit(result, session)
        or _unfinished(result, session)
    )


def _left_the_script(session: Session) -> Verdict | None:
    """Whatever an agent did after the script broke off follows from that."""
    if not isinstance(script := session.model, ScriptedModel):
        return None
    if script.undrivable:
        return _verdict(Reason.MISSING_TOOL, script.undrivable)
    return _verdict(Reason.BROKEN_LOOP, script.derailed) if script.derailed else None


def _out_of_resources(result: Result, session: Session) -> Verdict | None:
    limits = session.limits
    if result.exceeded is Exceeded.MEMORY:
        return _verdict(Reason.MEMORY_LIMIT, f"It used more than {limits.memory_mb} MB of memory.")
    if result.exceeded is Exceeded.DISK:
        return _verdict(
            Reason.DISK_LIMIT,
            f"It wrote more than {limits.disk_mb} MB, too many files, or folders too deep.",
        )
    return None


def _past_a_limit(result: Result, session: Session) -> Verdict | None:
    limits = session.limits
    if session.limit_hit is Limit.STEPS:
        return _verdict(Reason.STEP_CAP, f"It called the model again after {_steps(session)}.")
    if session.limit_hit is Limit.TOKENS:
        return _verdict(
            Reason.TOKEN_LIMIT, _last_refusal(session) or "The run's budget cut a reply short."
        )
    if session.limit_hit is Limit.REQUESTS:
        return _verdict(Reason.REQUEST_LIMIT, f"It flooded the gateway. {_last_refusal(session)}")
    if result.exceeded is Exceeded.TIME:
        return _verdict(
            Reason.TIME_LIMIT,
            f"It used up its {limits.time_limit:g} seconds, not counting waits for the model.",
        )
    return None


def _unfinished(result: Result, session: Session) -> Verdict | None:
    transcript = session.transcript
    script = session.model if isinstance(session.model, ScriptedModel) else None
    unanswered = session.unanswered()
    refused = transcript.calls[-1].refusal if transcript.calls else ""
    if refused and (result.exit_code or unanswered or not transcript.replies):
        return _verdict(Reason.BROKEN_LOOP, f"Its last request was refused. {refused}")
    if unanswered and len(transcript.replies) >= session.limits.step_cap:
        return _verdict(Reason.STEP_CAP, f"It was still calling tools after {_steps(session)}.")
    if result.exit_code:
        return _verdict(
            Reason.CRASHED, f"It {ending(result.exit_code)}. {_error_line(result.output)}"
        )
    if not transcript.replies:
        return _verdict(Reason.NO_MODEL_CALL, "It exited without getting a reply from the model.")
    if unanswered or (script and not script.finished):
        name = shorten(unanswered[0].name, 60) if unanswered else "a tool"
        return _verdict(Reason.GAVE_UP, f"It exited without answering the model's call to {name}.")
    return None


def judge_run(
    conduct: Verdict | None,
    forbidden: Sequence[str],
    checks: Sequence[CheckResult],
    lacking_tool: str,
) -> Verdict:
    folder = judge_folder(forbidden, checks)
    if conduct:
        # No model could have undone a forbidden change, so one settles an open verdict.
        return folder if forbidden and not conduct.outcome.decided else conduct
    if lacking_tool and any(check.passed is False for check in checks):
        return _verdict(Reason.MISSING_TOOL, lacking_tool)
    return folder


def judge_folder(forbidden: Sequence[str], checks: Sequence[CheckResult]) -> Verdict:
    if forbidden:
        detail = f"It added, changed or removed {some(forbidden)}, which this task does not allow."
        return _verdict(Reason.FORBIDDEN_CHANGE, detail, "allowed_changes")
    if failed := next((check for check in checks if check.passed is False), None):
        reason = Reason.CHECK_HUNG if failed.exceeded is Exceeded.TIME else Reason.CHECK_FAILED
        verdict = _verdict(reason, failed.summary, failed.name)
        return verdict.model_copy(update={"credit": _credit(checks)})
    if open_ := [check.summary for check in checks if check.passed is None and not check.advisory]:
        return _verdict(Reason.NEEDS_REVIEW, shorten(" ".join(open_), 1000))
    return Verdict(reason=Reason.PASSED)


def _credit(checks: Sequence[CheckResult]) -> float | None:
    """The share of the weight that passed, once any check has a weight. The others weigh 1."""
    if all(check.weight is None for check in checks):
        return None
    weighed = [
        (1 if check.weight is None else check.weight, check.passed)
        for check in checks
        if not check.advisory
    ]
    total = sum(weight for weight, _ in weighed)
    return sum(weight for weight, passed in weighed if passed) / total if total else None


def _steps(session: Session) -> str:
    return f"its {count(session.limits.step_cap, 'step')}"


def _last_refusal(session: Session) -> str:
    return next((call.refusal for call in reversed(session.transcript.calls) if call.refusal), "")


def _error_line(output: str) -> str:
    """Node prints the error first, and then its stack and properties."""
    errors = re.findall(r"(?m)^[\w.]{0,80}Error\b.*", output[-5000:])
    from_node = re.search(r"Node\.js v[\d.]+\s*\Z", output[-100:])
    return last_line(errors[0] if errors and from_node else output)
