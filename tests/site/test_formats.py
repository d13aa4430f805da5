"""Harbor tasks on the site, and gradings as Inspect logs."""

import io
import json
import zipfile

from django.urls import reverse

from agentcore import archives, trees
from agentcore.limits import UploadLimits
from agentcore.reports.report import build_report
from agentcore.reports.runlog import read_log
from agentcore.runs.records import RunRecord
from agentcore.tasks import load_tasks
from grading.results.summaries import log_lines
from tests.harness.harbor_tasks import harbor_files
from tests.support.pages import words

SET = harbor_files("open-task", {"thrice.yaml": "public: true"}) | harbor_files("secret-task")


def body(response):
    return b"".join(response.streaming_content)


def test_a_set_is_published_graded_handed_out_and_edited(cast, course, publish, submit, work):
    assignment = publish(SET, trials=1)
    submission = submit(assignment)
    work()
    assert list(submission.grading.runs.values_list("stored_reason", flat=True)) == ["passed"] * 2

    version = assignment.task_set_version
    whole = archives.unpack(body(cast.ta.get("task-set-archive", course.pk, version.pk)))
    assert load_tasks(whole, "set", UploadLimits()).digest == version.digest
    kit = archives.unpack(body(cast.student.get("kit", assignment.pk)))
    in_kit = load_tasks(trees.subtree(kit, "starter-kit/tasks"), "tasks", UploadLimits())
    assert [task.id for task in in_kit.tasks] == ["open-task"]

    page = ("task-set-task", course.pk, version.pk, version.listings.get(public=False).revision_id)
    assert "solution/solve.sh" in cast.instructor.get(*page).text
    assert "Nothing changed" in cast.instructor.post(*page, save="").text
    refused = cast.instructor.post(*page, save="", **{"text:environment/Dockerfile": "RUN make"})
    assert "line 1:" in words(refused) and "needs a container" in words(refused)
    edit = {"text:instruction.md": "Make it 30."}
    assert "version 2" in words(cast.instructor.post(*page, save="", **edit))


def test_a_suite_is_audited_and_its_bad_tasks_cost_only_themselves(cast, publish, submit, work):
    two_files = {"solution/solve.sh": "sed -i s/=10/=30/ settings.txt; touch new"}
    suite = (
        harbor_files("good", two_files | {"thrice.yaml": "kind: multi-file"})
        | harbor_files("crashes", {"solution/solve.sh": "exit 3"})
        | harbor_files("installs", {"environment/Dockerfile": "FROM a\nRUN make"})
    )
    submission = submit(publish(None, wants_suite=True), suite)
    work()
    page = words(cast.student.get("submission", submission.receipt))
    for said in ("1 of 3 tasks count", "exited with code 3", "Dockerfile, line 2", "1 multi-file"):
        assert said in page


def test_staff_alone_get_inspect_logs(cast, course, publish, submit, finish, tmp_path):
    assignment = publish(SET)
    submission = submit(assignment)
    finish(lambda run: run.public or run.trial == 1)
    runs = submission.grading.runs
    runs.filter(public=True, trial=2).update(
        result=None, state="held", stored_reason=RunRecord.void("").verdict.reason
    )
    scope = {"assignment": assignment.pk, "submission": submission.receipt}

    def get(person, name, **changed):
        return person.client.get(reverse("export", args=[course.pk, name]), scope | changed)

    assert (
        str(submission.receipt)
        in cast.ta.client.get(reverse("exports", args=[course.pk]), scope).text
    )
    (path := tmp_path / "log.json").write_bytes(body(get(cast.ta, "inspect.json")))
    bundle = zipfile.ZipFile(io.BytesIO(body(get(cast.ta, "inspect.zip"))))
    assert [bundle.read(name) for name in bundle.namelist()] == [path.read_bytes()]
    ours, read = build_report(log_lines(runs.all())), build_report(read_log(path, UploadLimits()))
    assert read.model_dump(exclude={"versions"}) == ours.model_dump(exclude={"versions"})
    samples = json.loads(path.read_bytes())["samples"]
    assert ["scores" in sample for sample in samples] == [True, False, True, True]
    for name in ("inspect.json", "inspect.zip"):
        assert [get(one, name).status_code for one in (cast.student, cast.outsider)] == [403, 404]
    assert get(cast.ta, "inspect.json", submission="x").status_code == 404
