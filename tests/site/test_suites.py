import re
from itertools import pairwise

import pytest

from agentcore import archives
from agentcore.errors import InputError
from agentcore.examples.suites import sample_suites
from grading.rubrics.items.runs import PassRate
from tests.support.files import AGENTS, WORKING, task_files
from tests.support.pages import everything_fetchable, items, words
from tests.support.provider import says

LOG = "task,trial,outcome\n" + "timeout,1,pass\ntimeout,2,pass\ntimeout,3,timeout\n"
ORDER = ("strong", "byte-comparing", "shallow", "padded", "always-failing")
ONE = task_files() | {"plan.yaml": "trials: 2"}


def test_the_sample_suites_get_different_scores_for_the_right_reasons(cast, publish, submit, work):
    assignment = publish(None, wants_suite=True)
    sent = {
        name: submit(assignment, archives.pack(suite)) for name, suite in sample_suites().items()
    }
    work()
    pages = {name: cast.ta.get("submission", one.receipt) for name, one in sent.items()}
    lost = {
        name: {item.id for item in items(page).values() if item.share < 1}
        for name, page in pages.items()
    }
    assert lost == {
        "strong": set(),
        "byte-comparing": {"variations"},
        "shallow": {"flaws", "causes"},
        "padded": {"tasks", "negatives", "kinds", "flaws", "log"},
        "always-failing": {"tasks", "negatives", "kinds", "flaws", "variations"},
    }
    points = [pages[name].context["shown"].points for name in ORDER]
    assert all(higher >= lower + 10 for higher, lower in pairwise(points)), points
    assert items(pages["byte-comparing"])["flaws"].share == 1
    assert items(pages["always-failing"])["flaws"].share == 0
    assert "Slipped through" in words(pages["shallow"])
    assert re.search(r"accepted, against its reference \S+ -.*? \+", words(pages["shallow"]))
    padded = words(pages["padded"])
    assert "At least eight tasks, three runs each: not met 4 of 9 tasks count" in padded
    assert "worth a look: reschedule-backup-2 is much like reschedule-backup" in padded
    assert "worth a look" not in words(cast.student.get("submission", sent["padded"].receipt))


def test_without_a_live_model_rates_are_self_reported(cast, publish, submit, work):
    assignment = publish(None, wants_suite=True)
    submission = submit(assignment, task_files("hw/timeout") | {"hw/My results.CSV": LOG})
    work()
    page = words(cast.student.get("submission", submission.receipt))
    assert "Self-reported 0 of 1 task passed all 3 runs" in page
    assert "2 of 3 decided runs passed, or 2 of 2 leaving out 1 timeout" in page
    assert "The run log is consistent: met" in page
    assert not submission.grading.runs.filter(purpose="suite")


def test_a_broken_task_or_log_costs_only_itself(cast, publish, submit, work):
    assignment = publish(None, wants_suite=True)
    misspelt = task_files("other", allowed_chnages="x")
    submission = submit(assignment, ONE | misspelt | {"runs.jsonl": '{"task": "timeout"}'})
    work()
    page = words(cast.student.get("submission", submission.receipt))
    assert "1 of 2 tasks are sound" in page
    assert "other/task.yaml: allowed_chnages is not a field. Did you mean allowed_changes ?" in page
    assert "runs.jsonl, line 1: trial is missing" in page
    with pytest.raises(InputError, match="Did you mean"):
        submit(assignment, misspelt)
    with pytest.raises(InputError, match="no tasks here"):
        submit(assignment, WORKING)


def test_a_suite_past_its_limit_is_refused(publish, submit):
    many = {k: v for n in range(16) for k, v in task_files(f"t{n}", trials=20).items()}
    with pytest.raises(InputError, match="320 runs, past the limit of 300"):
        submit(publish(None, wants_suite=True), many)


def test_a_plan_can_only_lower_the_limits(publish, submit):
    plan = {"plan.yaml": "step_cap: 900\ntime_limit: 5"}
    limits, _ = submit(publish(None, wants_suite=True), ONE | plan).grading.setting_for("suite")
    assert (limits.step_cap, limits.time_limit) == (20, 5)


def test_unchanged_tasks_are_not_examined_again(publish, submit, work):
    assignment = publish(None, wants_suite=True)
    first = submit(assignment, ONE)
    work()
    runs = submit(assignment, ONE | task_files("more")).grading.runs.order_by("revision__name")
    assert [run.result for run in runs] == [None, first.grading.runs.get().result]


def test_a_private_course_agent_shows_only_verdicts(cast, publish, submit, work, provider):
    def prints_itself(request):
        last = request["messages"][-1]
        if last["role"] == "user":
            return says(None, [("a", "read", {"file": "/agent/agent.py"})])
        return says(last["content"])

    provider.answer = prints_itself
    secret = [("course_agent", "agent.py", f"{WORKING}# zq7marker")]
    assignment = publish(None, live=provider, wants_suite=True, materials=secret)
    repeats = (
        "import os; assert 'timeout=30' in open('settings.txt').read(), "
        "open(os.environ['REPLY_FILE']).read()"
    )
    submission = submit(assignment, ONE | {"timeout/check.py": repeats})
    work()
    cast.instructor.post("release", assignment.pk, while_open="on")
    page = words(cast.student.get("submission", submission.receipt))
    assert "0 of 1 task passed all 2 runs" in page
    assert "✕ fail ✕ fail The check failed" in page
    assert "zq7marker" not in everything_fetchable(cast.student, assignment, submission)
    assert "zq7marker" in everything_fetchable(cast.ta, assignment, submission)


@pytest.mark.parametrize("whose", ["earlier", "upload"])
def test_a_suite_runs_with_the_students_own_agent(cast, publish, submit, work, provider, whose):
    earlier = publish()
    submit(earlier)
    rubric = [PassRate(id="rate", tasks="the student's suite")]
    assignment = publish(
        None, live=provider, wants_suite=True, suite_agent=whose, earlier=earlier, rubric=rubric
    )
    own = submit(assignment, ONE | ({"agent.py": WORKING} if whose == "upload" else {}))
    without = submit(assignment, ONE, cast.classmate)
    work()
    page = cast.student.get("submission", own.receipt)
    assert items(page)["rate"].share == 1
    assert own.team.spends.count() == 2
    assert "Step 2" in words(
        cast.student.get("run", own.receipt, own.grading.runs.filter(purpose="suite")[0].key)
    )
    page = cast.classmate.get("submission", without.receipt)
    assert items(page)["rate"].share == 0
    assert "no agent in" in words(page) or "no code in" in words(page)


def test_the_courses_own_flawed_agents(cast, publish, submit, work):
    flawed = [
        ("flawed_agents", "zq7marker-litter.py", AGENTS["leaves_backups"] + "# zq7marker"),
        ("flawed_agents", "crashes.py", AGENTS["crashes"]),
    ]
    assignment = publish(None, wants_suite=True, materials=flawed)
    strict = submit(assignment, ONE)
    loose = submit(
        assignment, ONE | {"timeout/task.yaml": "goal: x\nallowed_changes: '*'"}, cast.classmate
    )
    # No agent can write this reference, so its failing them all shows nothing.
    unfair = submit(assignment, ONE | {"timeout/reference/settings.txt": "timeout=30 \0"}, cast.ta)
    work()
    shares = [
        items(cast.ta.get("submission", one.receipt))["own-flaws"].share
        for one in (strict, loose, unfair)
    ]
    assert shares == [0.5, 0, 0]
    assert items(cast.student.get("submission", strict.receipt))["own-flaws"].withheld
    cast.instructor.post("release", assignment.pk, while_open="on")
    fetched = everything_fetchable(cast.student, assignment, strict)
    assert "1 of 2 caught" in fetched
    assert "zq7marker" not in fetched


def test_the_starter_kits_suite_is_sound(cast, publish, submit, work):
    assignment = publish(wants_suite=True)
    submission = submit(assignment, cast.student.get("kit", assignment.pk).getvalue())
    work()
    assert "2 of 2 tasks are sound" in words(cast.student.get("submission", submission.receipt))
    assert submission.grading.agent_digest


def test_only_the_students_own_tasks_plan_and_log_are_the_suite(cast, publish, submit):
    assignment = publish(wants_suite=True)
    kit = archives.unpack(cast.student.get("kit", assignment.pk).getvalue())
    files = {path: entry.data for path, entry in kit.items() if "/suite/" not in path}
    own = task_files("evals/mine", {"start/notes.txt": "Mine"}) | task_files("evals/theirs")
    own |= {"evals/plan.yaml": "trials: 1", "docs/plan.yaml": "week: 1"}
    own |= {
        "runs.csv": "task,trial,outcome\nmine,1,pass\ntheirs,1,pass",
        "runs_summary.csv": "task,trials",
    }
    own |= {"results.json": '[{"task": "mine", "goal": "x", "checks": []}]'}
    contents = submit(
        assignment, files | {f"starter-kit/{k}": v for k, v in own.items()}
    ).grading.contents
    assert [(task.id, task.trials) for task in contents.suite] == [("mine", 1)]
    assert (list(contents.unreadable), contents.problems) == (["theirs"], [])
    assert contents.log.inconsistencies == {}
