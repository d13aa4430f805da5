"""The arithmetic of items, on made-up evidence."""

import pytest

from agentcore.audit.examination import Examination
from agentcore.audit.soundness import Problem
from agentcore.audit.suite import Listed
from agentcore.reports.runlog import RunLine
from grading.results.contents import Contents
from grading.results.findings import Findings
from grading.rubrics.evidence import Evidence
from grading.rubrics.items.base import Offer
from grading.rubrics.items.runs import Gates, MustPass, PassRate, Probes, Usage
from grading.rubrics.items.suite import Kinds, Negatives, SoundTasks
from grading.rubrics.presets import default_rubric, presets

OUTCOMES = {"P": "pass", "F": "fail", "H": "fail", "T": "timeout", "X": "infra_error"}


def lines(*tasks, steps=4):
    """A task is its runs. H is a failure with half credit, and - makes the task negative."""
    return [
        RunLine(
            task=f"t{at}",
            kind="negative" if "-" in task else "multi-file",
            trial=trial,
            outcome=OUTCOMES[run],
            credit=0.5 if run == "H" else None,
            steps=steps if run == "P" else 1,
        )
        for at, task in enumerate(tasks)
        for trial, run in enumerate(task.strip("-"), 1)
    ]


def runs(*tasks, k=3, steps=4, **more):
    return Evidence(
        True, Contents(), Findings(public=[], hidden=lines(*tasks, steps=steps)), k, **more
    )


def suite(*tasks):
    listed = [
        Listed(
            **{
                "digest": "",
                "kind": "task",
                "trials": 3,
                "files_changed": 1,
                "fingerprint": task["id"],
            }
            | task
        )
        for task in tasks
    ]
    broken = [Problem(text="", brief="the reference of {} fails its check")]
    found = {task["id"]: Examination(problems=broken * task.get("broken", 0)) for task in tasks}
    return Evidence(False, Contents(suite=listed), Findings(examinations=found), 3)


@pytest.mark.parametrize(
    ("item", "tasks", "share"),
    [
        (PassRate(), ["PPP", "PFT"], 2 / 3),
        (PassRate(), ["PPP", "HHH"], 3 / 4),
        (PassRate(), ["FF", "-PP"], 0),
        (PassRate(), ["PP", "FF", "-PP"], 1 / 2),
        (PassRate(), ["-PF"], 1 / 2),
        (PassRate(), ["PPP", "FFX"], None),
        (PassRate(measure="all runs"), ["PPP", "PPH"], 1 / 2),
        (PassRate(measure="all runs"), ["PPPPPF"], 1 / 2),
        (PassRate(measure="any run"), ["FFP", "FFF"], 1 / 2),
        (PassRate(kind="Multi file"), ["PPF", "-FFF"], 2 / 3),
        (PassRate(kind="negative"), ["FFF", "-PPP"], 0),
        (PassRate(threshold=70), ["PPPPPPPFFF"] * 3, 1),
        (PassRate(threshold=70.1), ["PPPPPPPFFF"], 0),
        (MustPass(tasks=["t0"]), ["PPP", "FFX"], 1),
        (MustPass(tasks=["t0", "t1"]), ["PPP", "PPF"], 0),
        (MustPass(tasks=["t0", "t1"], partial=True), ["PPP", "PPF"], 1 / 2),
        (Usage(at_most=4), ["PPP"], 1),
        (Usage(at_most=3), ["PFF"], 0),
        (Usage(at_most=9), ["FFF", "-PPP"], 0),
        (Gates(min_rate=50), ["PPP", "FFF"], 1),
        (Gates(min_rate=51), ["PPP", "FFF"], 0),
        (Probes(), ["PPP"], None),
    ],
)
def test_shares(item, tasks, share):
    assert item.judge(runs(*tasks)).share == pytest.approx(share)


def test_gates_compare_with_the_earlier_assignment():
    gates, earlier = Gates(min_rate=None, max_step_growth=20), lines(*["PPP"] * 6)
    assert gates.judge(runs(*["PPP"] * 6, baseline=earlier)).share == 1
    assert "Failed: `steps`." in gates.judge(runs(*["PPP"] * 6, steps=5, baseline=earlier)).evidence
    worse = gates.judge(runs(*["PPF"] * 6, baseline=earlier, must_pass=frozenset({"t0"})))
    assert (worse.share, worse.evidence) == (
        0,
        "Failed: `must_pass` and `not_worse`. Passed: `steps`.",
    )
    assert "t0" in worse.staff_note


def test_the_count_of_tasks_says_which_do_not_count():
    evidence = suite(
        *({"id": f"task-{n}"} for n in range(6)),
        {"id": "rename-03", "broken": 1},
        {"id": "port-01"},
        {"id": "port-02", "fingerprint": "port-01"},
    )
    line = SoundTasks().judge(evidence)
    assert f"{SoundTasks()}: {line.share}. {line.evidence}" == (
        "At least eight tasks, three runs each: 0.0. 7 of 9 tasks count: the reference of "
        "`rename-03` fails its check, and `port-02` repeats `port-01`."
    )
    assert SoundTasks(partial=True).judge(evidence).share == 7 / 8


def test_a_sound_copy_of_an_unsound_task_counts():
    evidence = suite({"id": "a", "broken": 1}, {"id": "b", "fingerprint": "a"})
    assert SoundTasks(at_least=1).judge(evidence).share == 1


def test_negative_tasks_fill_at_most_half_and_few_runs_do_not_count():
    negatives = [{"id": f"n{n}", "kind": "negative"} for n in range(5)]
    others = [{"id": f"t{n}"} for n in range(3)]
    assert SoundTasks().judge(suite(*negatives, *others, {"id": "x"})).share == 1
    line = SoundTasks().judge(suite(*negatives, *others, {"id": "x", "trials": 2}))
    assert line.evidence == (
        "7 of 9 tasks count: `x` has only 2 runs, and only 4 of the 5 negative tasks can."
    )
    assert Negatives(at_least=6).judge(suite(*negatives)).share == 5 / 6


def test_a_label_alone_does_not_make_a_task_multi_file():
    item = Kinds(kinds=["multi-file"])
    assert item.judge(suite({"id": "a", "kind": "multi-file"})).share == 0
    assert item.judge(suite({"id": "a", "kind": "multi-file", "files_changed": 2})).share == 1


@pytest.mark.parametrize("points", [0, 1, 7, 33.33, 100])
def test_presets_add_up_and_give_nothing_for_a_suites_rate(points):
    offer = Offer({"a": "x"}, {}, frozenset(), True, True, True, True, True, ["g"], ["r.md"], False)
    assert sum(item.points for item in default_rubric(offer, points)) == pytest.approx(points)
    rates = [one for items in presets(offer).values() for one in items if isinstance(one, PassRate)]
    assert {item.tasks for item in rates} == {"hidden"}
