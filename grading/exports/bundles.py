"""Every submission in one zip."""

import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from typing import IO

from django.utils.text import slugify

from courses.assignments.models import Assignment
from courses.downloads import csv_bytes
from courses.files import open_stored
from courses.sheets.cells import Cell
from grading.submissions.models import Submission


def emails_of(submission: Submission) -> list[str]:
    return sorted(member.email for member in submission.members.all())


def folder_of(assignment: Assignment) -> str:
    return f"{slugify(assignment.title)[:60]}-{assignment.pk}"


def team_of(submission: Submission) -> str:
    names = (email.partition("@")[0] for email in emails_of(submission))
    return f"{slugify('-'.join(names))[:80]}-{submission.team_id}"


def submissions_zip(assignments: Sequence[Assignment]) -> IO[bytes]:
    """Each stays a zip, so that nobody unpacks a student's files unawares."""
    index: list[Sequence[Cell]] = [
        ("Assignment", "Students", "Submission", "Uploaded", "Counts", "File")
    ]
    spool = tempfile.TemporaryFile()  # noqa: SIM115  # The response closes it.
    with zipfile.ZipFile(spool, "w") as bundle:
        for assignment in assignments:
            counting = set(assignment.grades.values_list("submission", flat=True))
            for one in Submission.objects.of_students(assignment).with_members().order_by("pk"):
                emails = emails_of(one)
                counts = one.pk in counting
                folder = f"{folder_of(assignment)}/{team_of(one)}"
                path = f"{folder}/{one.number}{'-counts' * counts}.zip"
                with open_stored(one.digest) as stored, bundle.open(path, "w") as target:
                    shutil.copyfileobj(stored, target)
                at = one.uploaded_at.astimezone(assignment.course.zone).isoformat(
                    timespec="seconds"
                )
                index.append(
                    (assignment.title, "; ".join(emails), one.number, at, "yes" * counts, path)
                )
        bundle.writestr("index.csv", csv_bytes(index))
    spool.seek(0)
    return spool
