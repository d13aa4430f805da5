"""It is made to be handed to the person, so it holds what they could see for themselves."""

import shutil
import tempfile
import zipfile
from typing import IO, Any

from pydantic_core import to_json

from courses.accounts import identities
from courses.accounts.models import User
from courses.assignments.models import Assignment
from courses.auditlog.models import AuditEntry
from courses.files import open_stored
from courses.rosters.models import Membership, Role, Standing
from grading.access import openable_runs
from grading.api import shown
from grading.appeals.shown import show_appeal
from grading.grades.shown import changes_since_release, places_of
from grading.review.comments import on_submission
from grading.review.models import Cause
from grading.submissions.models import Submission


def export_person(user: User) -> IO[bytes]:
    spool = tempfile.TemporaryFile()  # noqa: SIM115  # The response closes it.
    with zipfile.ZipFile(spool, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        places = user.memberships.select_related("course").order_by("course")
        courses = [_course(bundle, place) for place in places]
        done = AuditEntry.objects.filter(actor=user).order_by("pk")
        person = {
            **{name: getattr(user, name) for name in ("email", "name", "created_at", "last_login")},
            "sign_ins": list(identities.of(user).values("provider", "uid", "extra_data")),
            "tokens": list(user.tokens.values("name", "created_at", "used_at")),
            "activity": list(done.values("at", "action")),
            "courses": courses,
        }
        bundle.writestr("data.json", to_json(person, indent=1))
    spool.seek(0)
    return spool


def _course(bundle: zipfile.ZipFile, place: Membership) -> dict[str, Any]:
    about = dict(shown.show_course(place)) | {"standing": place.standing}
    about |= {"listed_as": place.person._asdict()}
    place.role = Role.STUDENT  # Unsaved. Staff have the course's own exports.
    visible = place.course.assignments.visible().order_by("due_at", "pk")
    # An invitation alone shows nothing of a course.
    has_been_in = place.standing == Standing.ACTIVE or place.user.grades.filter(
        assignment__in=visible
    )
    return about | {
        "assignments": [
            dict(shown.show_assignment(one)) | _work(bundle, place, one.assignment)
            for one in places_of(place.user, list(visible) if has_been_in else [])
        ]
    }


def _work(bundle: zipfile.ZipFile, viewer: Membership, assignment: Assignment) -> dict[str, Any]:
    own = viewer.user.submissions.filter(team__assignment=assignment).order_by("uploaded_at")
    overrides = assignment.overrides.filter(user=viewer.user).order_by("pk")
    # Earlier ones were never shown to them, and their reasons may name hidden tasks.
    standing = overrides.values("at", "points", "excused", "reason").last()
    is_shown = standing and (standing["points"] is not None or standing["excused"])
    return {
        "grade_changes": changes_since_release(viewer.user, assignment),
        "override": standing if is_shown and assignment.released_at else None,
        "submissions": [_submission(bundle, viewer, assignment, one) for one in own],
    }


def _submission(
    bundle: zipfile.ZipFile, viewer: Membership, assignment: Assignment, submission: Submission
) -> dict[str, Any]:
    submission.team.assignment = assignment
    folder = f"submissions/{submission.receipt}"
    with open_stored(submission.digest) as stored, bundle.open(f"{folder}/files.zip", "w") as copy:
        shutil.copyfileobj(stored, copy)
    is_revealed = assignment.revealed_at is not None and viewer.standing == Standing.ACTIVE
    runs = openable_runs(viewer, submission.grading, is_revealed)
    for run in runs.select_related("revision", "result").iterator(20):
        if run.result:
            text = shown.show_run(run, run.result).model_dump_json(indent=1)
            bundle.writestr(f"{folder}/runs/{run.key}.json", text)
    causes = Cause.objects.filter(attempt__runs__in=runs, by_staff=False)
    return dict(shown.show_submission(submission, viewer, assignment)) | {
        "comments": on_submission(viewer, submission),
        "regrade_requests": [
            show_appeal(one, viewer, assignment) for one in submission.appeals.order_by("pk")
        ],
        "causes": list(causes.values("at", "category", "line")),
    }
