import pytest

from agentcore.audit.logs import review_log
from agentcore.errors import InputError
from agentcore.reports.runlog import numbered_lines
from tests.support.files import load, task_files

LIMIT = {"task.yaml": "goal: Raise the API rate limit to 500\n"}
SUITE = load(task_files("a") | task_files("b", LIMIT) | {"plan.yaml": "trials: 2"})
WHOLE = ["a;1;pass;", "a;2;pass;", "b;1;pass;"]


def review(*rows):
    data = "\n".join(["task;trial;outcome;cause", *rows]).encode()
    return review_log((line for _, line in numbered_lines("runs.csv", data)), SUITE)


def test_a_whole_log_is_consistent():
    found = review("A;1;infra_error;", *WHOLE, "b;2;FAIL;It misread the goal")
    assert (found.inconsistencies, found.uncaused, found.failures) == ({}, [], 1)
    assert [line.outcome for line in found.runs] == ["pass", "pass", "pass", "fail"]


def test_dropped_trials_are_not_taken_for_passes():
    found = review("a;1;pass;", "a;3;pass;", "c;1;pass;")
    assert found.dropped == ["`a` trial 2", "`b` trial 1", "`b` trial 2"]
    assert found.strangers == ["c"]
    assert sum(line.outcome.decided for line in found.runs) == 2


def test_the_first_verdict_of_a_duplicated_trial_stands():
    found = review(*WHOLE, "b;2;fail;Wrong file", "b;2;pass;")
    assert found.duplicated == ["`b` trial 2"]
    assert found.runs[-1].outcome == "fail"


@pytest.mark.parametrize(
    "cause",
    ["HTTP 503", "429", "hit a rate limit", "RateLimitError", "Connection reset", "API overloaded"],
)
def test_infrastructure_errors_counted_as_failures(cause):
    found = review("a;1;pass;", f"a;2;fail;{cause}")
    assert found.infrastructure == ["`a` trial 2"]
    assert found.runs[1].outcome == "infra_error"


@pytest.mark.parametrize(
    "cause",
    [
        "It left the API rate limit at 50",
        "Wrote 502 for 500",
        "The run timed out",
        "edited infra/a.txt",
        "Wrong file (not an API error)",
    ],
)
def test_an_agents_own_mistake_is_not_infrastructure(cause):
    assert review(*WHOLE, f"b;2;fail;{cause}").inconsistencies == {}


@pytest.mark.parametrize("row", ["b;2;timeout;", "b;2;fail;timed out", "b;2;infra_error;timeout"])
def test_timeouts_may_count_either_way(row):
    found = review(*WHOLE, row)
    assert (found.inconsistencies, found.uncaused) == ({}, [])


@pytest.mark.parametrize("cause", ["", "-", "N/A", "TODO", "failed", "?"])
def test_a_placeholder_is_no_cause(cause):
    assert review(*WHOLE, f"b;2;stopped;{cause}").uncaused == ["`b` trial 2"]


@pytest.mark.parametrize(
    ("header", "meant"), [("task,trial,outcom", "outcome"), ("task,trial,outcome,casue", "cause")]
)
def test_a_misspelt_column_names_the_right_one(header, meant):
    with pytest.raises(InputError, match=f"runs.csv, line 2: .* Did you mean `{meant}`"):
        numbered_lines("runs.csv", f"{header}\na,1,pass,".encode())


def test_other_columns_and_absent_numbers_are_no_error():
    data = b"task,trial,outcome,steps,tokens,device\na,1,pass,n/a,5,cpu"
    assert numbered_lines("runs.csv", data)[0][1].steps is None
