import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from agentcore.limits import MB, UploadLimits
from courses.models import Assignment, Team
from grading.models import Attempt, Grading, Run, Submission
from tests.support.files import AGENTS, WORKING, tarred, working_then, zipped
from tests.support.pages import words


def upload(cast, assignment, name, content):
    return cast.student.post("assignment", assignment.pk, agent=(name, content))


def test_a_receipt_then_a_grid_that_fills_in(cast, assignment, work):
    response = upload(cast, assignment, "agent.py", WORKING)
    submission = Submission.objects.get()
    assert str(submission.receipt) in words(response)
    assert "0 of 2 runs finished" in words(response)
    assert "hx-trigger" in response.text
    work()
    response = cast.student.get("submission", submission.receipt)
    assert "1 of 1 task passed all 2 runs" in words(response)
    assert "open-task task ✓ pass ✓ pass" in words(response)
    assert "hx-trigger" not in response.text


def test_a_key_in_an_upload_is_never_stored(cast, assignment):
    files = {"hw/agent.py": WORKING, "hw/.env": "KEY=mine", "__MACOSX/._hw": "x"}
    assert ".env was left out" in words(upload(cast, assignment, "hw.tar.gz", tarred(files)))
    stored = cast.student.get("submission-files", Submission.objects.get().receipt).getvalue()
    assert zipfile.ZipFile(io.BytesIO(stored)).namelist() == ["agent.py"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", zipped({"a.py": "x", "b.py": "x"}), "no clear entry point"),
        ("a.zip", b"PK broken", "a.zip is a broken archive"),
        ("a.zip", zipped({"../agent.py": "x"}), "leaves the folder"),
        ("a.zip", zipped({"agent.py": bytes(3 * MB)}), "limit of 2 MB"),
        ("agent.py", bytes(MB + 1), "limit of 1 MB"),
        ("agent.py", bytes(3 * MB), "limit of 1 MB"),
        ("agent.py", b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_uploads_name_the_cause_and_cost_nothing(
    cast, assignment, settings, name, content, cause
):
    settings.UPLOAD_LIMITS = UploadLimits(upload_mb=1, unpacked_mb=2)
    assert cause in words(upload(cast, assignment, name, content))
    assert not (Submission.objects.exists() or Team.objects.exists() or Run.objects.exists())


def test_an_upload_after_the_due_date_is_refused(cast, assignment):
    Assignment.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    assert "the upload was not accepted" in words(upload(cast, assignment, "agent.py", WORKING))
    assert not Submission.objects.exists()


def test_no_receipt_without_the_file(cast, assignment, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    monkeypatch.setattr("storages.backends.s3.S3Storage._save", full_disk)
    cast.student.client.raise_request_exception = False
    page = upload(cast, assignment, "agent.py", "print('new')")
    assert page.status_code == 503 and "no receipt" in page.text
    assert not Submission.objects.exists()


def test_the_same_files_reuse_their_grading_and_the_latest_counts(cast, assignment, submit, work):
    first, second = submit(assignment), submit(assignment, AGENTS["crashes"])
    work()
    page = upload(cast, assignment, "again.zip", zipped({"hw/agent.py": WORKING}))
    assert "the same as in submission 1" in words(page)
    assert Submission.objects.counting().get().grading == first.grading
    assert (Grading.objects.count(), Attempt.objects.count()) == (2, 8)
    assert "Submission 3 counts." in words(cast.student.get("submission", second.receipt))
    assert submit(assignment, person=cast.classmate).grading != first.grading


def test_a_run_shows_why_it_failed_with_everything_as_text(cast, assignment, submit, work):
    source = working_then("""
        write("settings.txt", "<script>alert(1)</script>\\n")
        sys.stdout.buffer.write(b"<img src=x>\\x1b[31m\\xff\\x00")
    """)
    submission = submit(assignment, source)
    work()
    response = cast.student.get("run", submission.receipt, Run.objects.filter(public=True)[0].key)
    page = words(response)
    assert "✕ fail The check failed The timeout is not 30." in page
    assert "-timeout=10 +<script>alert(1)</script>" in page
    assert "The model called read file: settings.txt The agent answered name=demo" in page
    assert "<img src=x>\\x1b[31m\ufffd\\x00" in page
    assert "scripted model" in page
    assert "<script>alert" not in response.text
    assert "<img src=x" not in response.text
