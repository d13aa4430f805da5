"""What a student can set, is told, and can take home."""

import io
import json
import zipfile

import pytest

from agentcore.limits import UploadLimits
from agentcore.tasks import read_tasks
from courses.models import Assignment
from grading.models import Run, Submission
from tests.support.files import AGENTS, WORKING, task_files, working_then, write
from tests.support.pages import words

FORM = {"title": "T", "due_at": "2099-07-01T23:59", "points": 5, "trials": 1, "publish": ""}


def test_an_upload_that_never_reaches_the_model_replaces_nothing(cast, assignment, submit, work):
    working, broken = submit(assignment), submit(assignment, "def main(:")
    work()
    assert Submission.objects.counting().get() == working
    page = words(cast.student.get("submission", broken.receipt))
    assert (
        "never reached the model, so it cost no attempt. There is a syntax error in agent.py"
        in page
    )
    assert "Submission 1 counts." in page
    page = words(cast.student.get("assignment", assignment.pk))
    assert "1 attempt used" in page
    assert "Submission 1 Counts" in page
    assert "Student #1 100.00" in words(cast.ta.get("gradebook", assignment.pk))


def test_with_nothing_better_it_is_what_counts(cast, assignment, submit, work):
    submit(assignment, "print('hello')")
    work()
    assert "Student #1 0.00" in words(cast.ta.get("gradebook", assignment.pk))


def test_the_upload_form_sets_how_an_agent_starts_and_ends(cast, assignment, work):
    source = working_then("write('run.log', input())").replace(
        "main(sys.argv[-1])", "main(input())"
    )
    chosen = {"goal": "stdin", "exit_line": "quit", "ignore": "*.log, traces/"}
    for fields in ({}, chosen):
        cast.student.post("assignment", assignment.pk, agent=("agent.py", source), **fields)
    work()
    plain, configured = Submission.objects.order_by("number")
    assert "choose `goal: stdin`" in words(cast.student.get("submission", plain.receipt))
    assert configured.grading.score.points == 100
    run = configured.grading.runs.filter(public=True)[0]
    assert "own logs: run.log" in words(cast.student.get("run", configured.receipt, run.key))
    assert 'value="*.log, traces/"' in cast.student.get("assignment", assignment.pk).text
    refused = cast.student.post("assignment", assignment.pk, agent=("a.py", source), command="a 'b")
    assert "No closing quotation" in refused.text


def test_probes_teach_and_cost_no_points(cast, publish, submit, work):
    assignment = publish(with_probes=True)
    submission = submit(assignment, AGENTS["hides_failed_edits"])
    work()
    page = words(cast.student.get("submission", submission.receipt))
    assert "Loop probes 8 of 9 passed" in page
    assert "✕ fail Reports a failed edit An edit failed, and the model was told “Saved" in page
    assert "System prompt hash" in page
    run = Run.objects.get(stored_reason="probe_failed")
    assert "old: crane" in words(cast.student.get("run", submission.receipt, run.key))
    row = words(cast.ta.get("gradebook", assignment.pk)).partition("Student #1 100.00")[2]
    assert "8 of 9" in row


def test_an_agent_that_cannot_be_driven_is_told_why_and_left_for_staff(
    cast, assignment, submit, work
):
    submission = submit(assignment, WORKING.replace('"tools": tools', '"tools": tools[:2]'))
    work()
    assert "no edit or write tool" in words(cast.student.get("submission", submission.receipt))
    page = words(cast.ta.get("gradebook", assignment.pk))
    assert "could not drive the tools of 1 submission" in page
    assert "Student #1 incomplete" in page


def test_an_instructors_packages_and_aliases_reach_the_agent(cast, draft, submit, work):
    assignment = draft()
    fields = FORM | {
        "task_set_version": assignment.task_set_version_id,
        "variables": "OPENAI_MODEL = $MODEL",
    }
    cast.instructor.post("edit-assignment", assignment.pk, pypi_packages="six >= 9999", **fields)
    work()
    assert "the packages could not be installed" in words(cast.ta.get("publishing", assignment.pk))
    cast.instructor.post("edit-assignment", assignment.pk, pypi_packages="six # a note", **fields)
    work()
    assignment = Assignment.objects.get()
    assert "python-dotenv, six." in words(cast.student.get("assignment", assignment.pk))
    submission = submit(assignment, working_then("import six; assert os.environ['OPENAI_MODEL']"))
    work()
    assert submission.grading.score.points == 5


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"pypi_packages": "-r requirements.txt"}, "is not a package name"),
        ({"npm_packages": "github:some/one"}, "is not a package name"),
        ({"variables": "OPENAI_API_KEY=sk-real"}, "Keys belong under Models"),
        ({"variables": "just words"}, "must look like OPENAI_MODEL=$MODEL"),
    ],
)
def test_bad_packages_and_variables_are_refused(cast, draft, fields, problem):
    assignment = draft()
    fields |= FORM | {"task_set_version": assignment.task_set_version_id}
    assert problem in cast.instructor.post("edit-assignment", assignment.pk, **fields).text


def test_the_kit_gives_the_servers_verdicts_at_home(cast, publish, submit, work, thrice, tmp_path):
    files = task_files("Odd Name", {"checks/data.txt": "x"}, public=1) | task_files("secret")
    files |= task_files("other", {"start/notes.txt": "More."}, public=1)
    assignment = publish(files | {"plan.yaml": "step_cap: 9\nignore: ['*.tmp']"}, with_probes=True)
    zipfile.ZipFile(io.BytesIO(cast.student.get("kit", assignment.pk).getvalue())).extractall(
        tmp_path
    )
    public = assignment.task_set_version.listings.filter(public=True)
    in_kit = read_tasks(tmp_path / "starter-kit/tasks", UploadLimits()).tasks
    assert {task.digest for task in in_kit} == set(
        public.values_list("revision__digest", flat=True)
    )

    skeleton = (tmp_path / "starter-kit/agent/agent.py").read_text()
    for source in (skeleton, AGENTS["never_stops"], AGENTS["short_memory"]):
        write(tmp_path, {"starter-kit/agent/agent.py": source})
        report = json.loads(
            thrice("run", "starter-kit/agent", "starter-kit/tasks", "--json").stdout
        )
        grading = submit(assignment, source).grading
        work()
        grading.refresh_from_db()
        failed = grading.runs.filter(public=True, purpose="task").exclude(stored_reason="passed")
        assert {(f["task"], f["trial"], f["detail"]) for f in report["failures"]} == {
            (run.revision.name, run.trial, run.attempts.get().unpack().verdict.detail)
            for run in failed
        }
        assert {name: one["outcome"] for name, one in report["probes"].items()} == {
            run.revision.name: run.reason.outcome for run in grading.runs.filter(purpose="probe")
        }
        assert report["versions"]["agent"] == grading.agent_digest[:16]
        assert report["versions"]["tools"] == grading.feedback["versions"]["tools"]
        assert report["versions"]["task_set"].startswith("Tasks, version 1")


def test_with_no_public_task_the_kit_holds_an_example(cast, publish):
    kit = cast.student.get("kit", publish(task_files("secret")).pk).getvalue()
    tasks = [name for name in zipfile.ZipFile(io.BytesIO(kit)).namelist() if "task.yaml" in name]
    assert tasks == ["starter-kit/tasks/count-last-page/task.yaml"]
