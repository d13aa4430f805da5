"""Whether an agent passed a probe."""

from agentcore.outcomes import Reason, Verdict
from agentcore.probes.catalogue import Probe


def judge_probe(
    probe: Probe,
    conduct: Verdict | None,
    replies: int,
    overran: bool,
    exit_code: int,
    finished: bool,
) -> Verdict:
    """`conduct` is what a task run would be failed for, and `overran` a call past the step cap."""
    if conduct and conduct.reason is Reason.MISSING_TOOL:
        return conduct
    problem = conduct.detail if conduct else ""
    # An agent may have a lower cap of its own, and may end by raising an error.
    stopped = [Reason.STEP_CAP, Reason.CRASHED, Reason.GAVE_UP]
    if replies == probe.step_cap:
        stopped.append(Reason.BROKEN_LOOP)  # Its last call may ask for a summary, with no tools.
    if probe.never_ends and conduct and conduct.reason in stopped and replies > 1:
        if overran:
            problem = f"STEP_CAP was {probe.step_cap}, and it called the model again after that."
        else:
            problem = "" if exit_code else "It stopped with the task unfinished, and exited 0."
    if not problem:
        return Verdict(reason=Reason.PASSED)
    advice = (conduct and conduct.advice) or (
        "Its fault came after the scenario had ended." if finished else probe.lesson
    )
    return Verdict(reason=Reason.PROBE_FAILED, detail=problem, advice=advice)
