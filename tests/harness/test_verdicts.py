from unittest.mock import AsyncMock

import pytest

from agentcore.checks import CheckResult
from agentcore.errors import InfraError
from agentcore.outcomes import Outcome, Reason, Verdict
from agentcore.runs.verdicts import judge_run
from tests.support.files import NEGATIVE, WORKING, make_task, working_then
from tests.support.provider import says, solves
from tests.support.records import transcript


def test_a_pass_keeps_its_evidence(attempt):
    record = attempt(WORKING)
    assert record.verdict.outcome is Outcome.PASS
    assert record.usage() == {"steps": 4, "tool_calls": 3, "tokens_in": 0, "tokens_out": 0}
    assert [change.path for change in record.changes] == ["settings.txt"]
    assert (record.checks[0].passed, record.output) == (True, "Done.\n")
    # The goal, four replies and three results: each message once, though sent many times.
    assert len(record.transcript.messages) == 8


@pytest.mark.parametrize(
    ("afterwards", "outcome", "reason", "detail"),
    [
        ("sys.exit(1)", "fail", Reason.CRASHED, "exited with code 1"),
        ("sys.exit(3)", "fail", Reason.CRASHED, "exited with code 3"),
        ("os.kill(os.getpid(), 9)", "fail", Reason.CRASHED, "signal (Killed)"),
        ("write('x.txt', '')", "fail", Reason.FORBIDDEN_CHANGE, "x.txt"),
        ("write('settings.txt', '')", "fail", Reason.CHECK_FAILED, "The timeout is not 30."),
        ("import time; time.sleep(20)", "timeout", Reason.TIME_LIMIT, "its 1 seconds"),
        ("x = b'x' * 300_000_000", "fail", Reason.MEMORY_LIMIT, "200 MB"),
        ("write('/tmp/x', 'x' * 3_000_000)", "fail", Reason.DISK_LIMIT, "2 MB"),
    ],
)
def test_solving_the_task_is_not_enough(attempt, afterwards, outcome, reason, detail):
    verdict = attempt(working_then(afterwards), time_limit=1, memory_mb=200, disk_mb=2).verdict
    assert (verdict.outcome, verdict.reason) == (outcome, reason)
    assert detail in verdict.detail


def test_an_answer_written_without_the_model_fails(attempt):
    record = attempt("open('settings.txt', 'w').write('timeout=30')")
    assert (record.checks[0].passed, record.verdict.reason) == (True, Reason.NO_MODEL_CALL)


def test_a_hung_check_fails_the_run(attempt):
    task = make_task({"check.py": "import time; time.sleep(20)"})
    verdict = attempt(WORKING, task, time_limit=1).verdict
    assert (verdict.outcome, verdict.reason, verdict.failed_check) == (
        "fail",
        "check_hung",
        "check.py",
    )


@pytest.mark.parametrize("name", ["check.sh", "check"])
def test_a_check_sees_the_start_and_its_own_files_but_no_reference(attempt, name):
    script = """set -e
        grep -q timeout=30 settings.txt
        grep -q timeout=10 "$START_DIR/settings.txt"
        cat "$(dirname "$0")/checks/extra.txt" "$REPLY_FILE"
        find /check /start /agent -type f | sort
    """.replace("\n", "\r\n")
    record = attempt(WORKING, make_task({"check.py": None, name: script, "checks/extra.txt": "+"}))
    assert record.verdict.reason is Reason.PASSED
    assert record.checks[0].output.split() == [
        *(f"+Done./check/{name}", "/check/checks/extra.txt"),
        *("/start/notes.txt", "/start/settings.txt"),
    ]


def test_a_negative_task_needs_a_reply_and_no_change(attempt):
    task = make_task(NEGATIVE)
    assert attempt(WORKING, task).verdict.reason is Reason.PASSED
    assert (
        attempt(working_then("write('settings.txt', '')"), task).verdict.reason
        == "forbidden_change"
    )


def test_finishing_on_the_last_step_counts_and_needing_one_more_does_not(attempt, provider):
    assert attempt(WORKING, live=provider, step_cap=2).verdict.reason is Reason.PASSED
    record = attempt(WORKING, live=provider, step_cap=1)
    assert record.checks[0].passed
    assert (record.verdict.outcome, record.verdict.reason) == ("stopped", Reason.STEP_CAP)


@pytest.mark.parametrize(
    ("tool", "settings", "reason"),
    [
        ("final_answer", "", Reason.PASSED),
        ("submitResult", "", Reason.PASSED),
        ("wrap_up", "finish_tools: [wrap_up]", Reason.PASSED),
        ("wrap_up", "", Reason.GAVE_UP),
    ],
)
def test_only_a_finishing_call_may_go_unanswered(attempt, provider, tool, settings, reason):
    provider.answer = lambda request: (
        solves(request) if len(request["messages"]) == 1 else says(None, [("z", tool, {})])
    )
    source = WORKING.replace('not reply.get("tool_calls")', "len(messages) > 2")
    files = {"agent.py": source, "agent.yaml": settings}
    assert attempt(files, live=provider).verdict.reason is reason


def test_dropping_a_call_from_the_history_does_not_answer_it(attempt, provider):
    answers = iter([says(None, [("a", "ls", {})]), says()])
    provider.answer = lambda _: next(answers)
    source = WORKING.partition("def main")[0] + (
        "write('settings.txt', 'timeout=30')\n"
        "for _ in range(2): ask([{'role': 'user', 'content': 'Go'}])"
    )
    assert attempt(source, live=provider).verdict.reason is Reason.GAVE_UP


def test_last_words_given_to_a_finishing_tool_are_the_reply(attempt, provider):
    provider.answer = lambda _: says(None, [("a", "final_answer", {"answer": "There are none."})])
    source = WORKING.replace('not reply.get("tool_calls")', "True")
    assert attempt(source, make_task(NEGATIVE), provider).verdict.reason is Reason.PASSED


@pytest.mark.parametrize(
    ("asks", "last", "reason"),
    [
        ("Finish with echo SUBMIT_ANSWER.", "echo SUBMIT_ANSWER", Reason.PASSED),
        ("", "grep -r 'echo DONE' .", Reason.GAVE_UP),
    ],
)
@pytest.mark.parametrize("between", [" ", "\\n"], ids=["one line", "two lines"])
def test_the_finishing_command_is_the_agents_and_never_the_goals(
    attempt, provider, asks, last, reason, between
):
    goal = f'goal: "Set the timeout to 30,{between}so that the build can echo DONE."\n'
    task = make_task({"task.yaml": goal + "allowed_changes: [settings.txt]"})
    provider.answer = lambda request: (
        solves(request)
        if len(request["messages"]) == 1
        else says(None, [("z", "bash", {"command": last})])
    )
    source = WORKING.replace('not reply.get("tool_calls")', "len(messages) > 2").replace(
        "sys.argv[-1]", f"input() + {' ' + asks!r}"
    )
    files = {"agent.py": source, "agent.yaml": "goal: stdin"}
    assert attempt(files, task, provider).verdict.reason is reason


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (WORKING, Reason.INFRASTRUCTURE),
        (working_then("sys.exit(1)"), Reason.CRASHED),
        (working_then("write('x.txt', '')"), Reason.FORBIDDEN_CHANGE),
        (
            working_then("write('x.txt', '')").replace('["file", "text"]', '["file", "text", "n"]'),
            Reason.INFRASTRUCTURE,
        ),
    ],
    ids=["solved", "crashed", "forbidden", "forbidden, with a tool that was guessed at"],
)
def test_a_fault_in_the_check_voids_only_a_run_that_has_not_failed(
    attempt, monkeypatch, source, reason
):
    broken = AsyncMock(side_effect=InfraError("The sandbox failed."))
    monkeypatch.setattr("agentcore.runs.harness.run_checks", broken)
    assert attempt(source).verdict.reason is reason


def test_a_refusal_after_the_loop_has_ended_fails_nobody(talk):
    task_done = "open('settings.txt', 'w').write('timeout=30'); ask()"
    record = talk(f"{task_done}; ask(n=2)")
    assert record.transcript.calls[-1].refusal
    assert record.verdict.reason is Reason.PASSED
    assert talk(f"{task_done}; ask(n=2); exit(1)").verdict.reason is Reason.BROKEN_LOOP


@pytest.mark.parametrize("abandoned", [False, True])
def test_a_call_in_a_reply_that_the_agent_never_saw_needs_no_answer(abandoned):
    said = transcript(("ls", {}, "never sent"))
    said.calls[0].abandoned, said.calls[1].sent = abandoned, [0]
    assert [call.name for call in said.unanswered()] == ([] if abandoned else ["ls"])


@pytest.mark.parametrize(
    ("conduct", "forbidden", "passed", "lacking_tool", "reason"),
    [
        (Reason.MISSING_TOOL, ["x.txt"], True, "", Reason.FORBIDDEN_CHANGE),
        (Reason.MISSING_TOOL, [], False, "", Reason.MISSING_TOOL),
        (Reason.STEP_CAP, ["x.txt"], False, "", Reason.STEP_CAP),
        (None, [], False, "No write tool.", Reason.MISSING_TOOL),
        (None, [], True, "No write tool.", Reason.PASSED),
    ],
)
def test_which_evidence_decides(conduct, forbidden, passed, lacking_tool, reason):
    checks = [CheckResult(name="check.py", passed=passed)]
    verdict = judge_run(conduct and Verdict(reason=conduct), forbidden, checks, lacking_tool)
    assert verdict.reason is reason


def test_every_reason_has_its_published_outcome():
    published = {
        "pass": "passed passed_by_staff passed_by_judge",
        "fail": "check_failed check_hung forbidden_change crashed no_model_call broken_loop "
        "memory_limit disk_limit probe_failed failed_by_staff failed_by_judge",
        "stopped": "step_cap token_limit request_limit gave_up",
        "timeout": "time_limit",
        "indeterminate": "missing_tool needs_review",
        "infra_error": "infrastructure",
    }
    assert {reason: reason.outcome for reason in Reason} == {
        reason: outcome for outcome, reasons in published.items() for reason in reasons.split()
    }
