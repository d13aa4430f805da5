import json

import pytest

from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.reports.report import build_report, headline
from agentcore.reports.runlog import RunLine, read_log
from tests.support.files import encoded

OUTCOMES = dict(P="pass", F="fail", S="stopped", T="timeout", U="indeterminate", X="infra_error")
CSV = "task,trial,outcome,steps\ngröße,1,pass,4\ngröße,2,fail,\n"


def report(*tasks):
    return build_report(
        [
            RunLine(task=str(task), trial=trial, outcome=OUTCOMES[letter], kind=f"kind {task % 2}")
            for task, letters in enumerate(tasks)
            for trial, letter in enumerate(letters, 1)
            if letter != " "
        ]
    )


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "runs").write_bytes(encoded(content))
        return read_log(tmp_path / "runs", UploadLimits())

    return read


def test_a_task_passes_only_when_all_its_runs_do():
    found = report(*["PPP"] * 17, "PPF", "PSP", "TTT")
    assert headline(found, found.trials) == "17 of 20 tasks passed all 3 runs (64% to 95%)"
    assert (found.runs, found.runs_passed, found.complete) == (60, 55, True)
    assert found.outcomes == {"pass": 55, "fail": 1, "stopped": 1, "timeout": 3}
    assert found.pass_hat_k == pytest.approx({1: 55 / 60, 2: (17 + 2 / 3) / 20, 3: 0.85})
    assert found.pass_at_k == pytest.approx({1: 55 / 60, 2: 0.95, 3: 0.95})
    assert [tally.tasks_passed for tally in found.by_kind.values()] == [9, 8]
    assert len(found.failures) == 5


def test_undecided_runs_give_bounds_and_no_interval():
    found = report(*["PPP"] * 14, "PPX", "UPP", "P P", "FXU", "FFF", "FFF")
    assert (found.complete, found.interval, found.tasks_unfinished) == (False, None, 3)
    assert headline(found, 3).startswith("Between 14 and 17 of 20 tasks passed")
    assert (found.runs, list(found.pass_at_k)) == (55, [1])


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CSV.replace("\n", "\r\n\r\n"),
        CSV.replace(",", ";").encode("cp1252"),
        CSV.replace(",", "\t").encode("utf-16"),
        "My runs\n\nTask, Trial, Outcome, Steps\ngröße, 1, PASS, 4\n,,,\ngröße, 2, false\n",
        "outcome,task,trial,steps,notes\n1,größe,1,4.0,fine\n0,größe,2,,\n",
        '{"task": "größe", "trial": 1, "outcome": true, "steps": 4}\n\n'
        '{"task": "größe", "trial": "2", "outcome": "infra_error"}\n'
        '{"task": "größe", "trial": 2, "outcome": "Fail", "steps": null}',
    ],
)
def test_logs_as_people_save_them(read, content):
    assert read(content) == [
        RunLine(task="größe", trial=1, outcome="pass", steps=4),
        RunLine(task="größe", trial=2, outcome="fail"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + "größe,2,pass", "line 4: trial 2 of größe is on line 3 already"),
        (CSV + "b,0,pass", "line 4: `trial` is “0”"),
        (CSV + "b,1,okay", "line 4: `outcome` is “okay”"),
        (CSV + "b,1,pass,4,5", "line 4: there are more values"),
        (json.dumps({"task": "a", "trial": 1}), "line 1: `outcome` is missing"),
        ('{"task": ', "line 1: each line"),
        ("task,trial,outcome\n", "holds no runs"),
        ("a,b\n1,2", "not a run log"),
        (b"PK\x03\x04\x81\x00\xff", "not a run log"),
        ("", "not a run log"),
    ],
)
def test_bad_logs_name_the_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
