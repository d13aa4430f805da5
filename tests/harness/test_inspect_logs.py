"""tests/clients holds these against Inspect itself."""

import json
import zipfile

import pytest

from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.outcomes import Outcome
from agentcore.reports.inspect_logs.local import save_inspect_log
from agentcore.reports.report import build_report
from agentcore.reports.runlog import RunLine, read_log

SPEC = {"model": "m", "dataset": {"sample_ids": [1]}, "config": {}}


def scored(value, **more):
    return {"id": 1, "epoch": 1, "scores": {"match": {"value": value}}} | more


@pytest.fixture
def read(tmp_path):
    def read(*samples, scorer=None, **fields):
        log = {"version": 2, "status": "success", "eval": SPEC, "samples": samples} | fields
        (path := tmp_path / "log.json").write_text(json.dumps(log))
        return read_log(path, UploadLimits(), scorer)

    return read


@pytest.mark.parametrize(
    ("sample", "outcome"),
    [
        *((scored(value), "pass") for value in ("C", 1, True, "yes", "1.0", {"only": 1})),
        *((scored(value), "fail") for value in ("I", "N", "P", 0, 0.99, False)),
        (scored(float("nan")), "indeterminate"),
        (scored("C", invalidation={"author": "a"}), "indeterminate"),
        (scored("I", limit={"type": "message"}), "stopped"),
        (scored("I", limit={"type": "working"}), "timeout"),
        (scored("C", limit={"type": "token"}), "pass"),
        (scored("I", error={"message": "Scored all the same."}), "fail"),
        (scored(0, scores={}, error={"message": "Down."}), "infra_error"),
    ],
)
def test_a_sample_has_its_outcome(read, sample, outcome):
    assert [line.outcome for line in read(sample)] == [outcome]


@pytest.mark.parametrize(
    ("samples", "said"),
    [
        ([scored(7)], "“7” is neither"),
        ([scored("B")], "sample 1, epoch 1"),
        ([scored([1, 0])], "neither"),
        ([scored({"a": 1, "b": 0})], "match.a, match.b. Choose one with --scorer"),
        ([scored(1), scored(1, id="1")], "twice"),
        ([scored(1, scores=None)], "no scores"),
        ([scored(1, epoch=0)], "samples.0.epoch"),
        ([], "no samples"),
    ],
)
def test_what_is_unclear_is_refused(read, samples, said):
    with pytest.raises(InputError, match=said):
        read(*samples)


def test_a_scorer_is_chosen_by_name(read):
    assert read(scored({"a": 1, "b": 0}), scorer="match.b")[0].outcome == "fail"
    with pytest.raises(InputError, match="no score named other"):
        read(scored(1), scorer="other")


def test_an_unfinished_log_is_not_complete(read):
    spec = SPEC | {"dataset": {"sample_ids": [1, 2]}, "config": {"epochs": 2}}
    report = build_report(read(scored("C"), status="cancelled", eval=spec))
    assert (report.tasks, report.tasks_unfinished, report.runs) == (2, 2, 1)
    with pytest.raises(InputError, match="unfinished"):
        read(scored("C"), status="error", eval=SPEC | {"dataset": {}})


def test_the_eval_form_is_read_and_damage_is_named(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.eval", "w") as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": SPEC}))
        archive.writestr("samples/1_epoch_1.json", json.dumps(scored("C")))
    assert read_log(path, UploadLimits())[0].outcome == "pass"
    for data, said in ((path.read_bytes()[:-30], "damaged"), (b'{\n"eval": {"a', "cut short")):
        path.write_bytes(data)
        with pytest.raises(InputError, match=said):
            read_log(path, UploadLimits())


def test_our_own_log_reads_back_as_it_was_until_a_score_is_edited(tmp_path):
    lines = [
        RunLine(task=task, kind="k", trial=trial, outcome=outcome, steps=trial, cause="Why.")
        for task, outcomes in (("b", list(Outcome)), ("a", [Outcome.FAIL]))
        for trial, outcome in enumerate(outcomes, 1)
    ]
    path = save_inspect_log(lines, tmp_path, tmp_path / "logs")
    assert read_log(path, UploadLimits()) == lines
    path.write_text(path.read_text().replace('"value":"C"', '"value":"I"'))
    assert read_log(path, UploadLimits())[0].outcome == "fail"
