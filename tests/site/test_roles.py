"""Who gets what at every URL. A URL without a row here fails."""

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from grading.models import Platform
from grading.regrades.actions import start_regrade
from tests.support.pages import named_urls

PEOPLE = ("instructor", "ta", "student", "classmate", "outsider", "administrator")
ANYONE = "yes yes yes yes yes yes"
MEMBERS = "yes yes yes yes 404 404"
OWNER = "yes yes yes 403 404 404"
STAFF = "yes yes 403 403 404 404"
INSTRUCTOR = "yes 403 403 403 404 404"
ADMINISTRATOR = "403 403 403 403 403 yes"
NOT_STUDENTS = "yes yes 404 403 404 404"
NOBODY = "404 404 404 404 404 404"
REFUSED = "400 400 400 400 400 400"
# The URL's name, what it is about, and the answers to GET and POST.
TABLE = [
    (
        "site-health",
        "",
        ANYONE,
        "405 405 405 405 405 405",
    ),  # First, while the worker has lately been heard.
    ("home", "", ANYONE, ANYONE),
    ("account_login", "", ANYONE, ANYONE),
    ("account_logout", "", ANYONE, None),
    ("account_change_password", "", ANYONE, ANYONE),
    ("first-administrator", "forged", NOBODY, NOBODY),
    ("join", "forged", NOBODY, NOBODY),
    ("account_set_password", "", ANYONE, ANYONE),
    ("account", "", ANYONE, ANYONE),
    ("own-data", "", ANYONE, ANYONE),
    ("openid_connect_login", "", None, NOBODY),
    ("openid_connect_callback", "", NOBODY, NOBODY),
    ("personal-data", "", ADMINISTRATOR, ADMINISTRATOR),
    ("platforms", "", ADMINISTRATOR, ADMINISTRATOR),
    ("platform", "platform", ADMINISTRATOR, ADMINISTRATOR),
    ("lti-keys", "", ANYONE, None),
    ("lti-login", "", REFUSED, REFUSED),
    ("lti-launch", "", None, REFUSED),
    ("lti-choose", "", None, REFUSED),
    ("lti-connect", "receipt", None, REFUSED),
    ("lti-enter", "receipt", REFUSED, REFUSED),
    ("lms", "course", STAFF, INSTRUCTOR),
    ("sync-lms", "course", None, INSTRUCTOR),
    ("send-to-lms", "assignment", None, STAFF),
    ("delete-draft", "assignment", None, INSTRUCTOR),
    ("manual", "page", ANYONE, None),
    ("archive-course", "course", None, INSTRUCTOR),
    ("api:openapi-json", "", ANYONE, None),
    ("api:openapi-view", "", ANYONE, None),
    ("api:api-root", "", NOBODY, None),
    ("forgot", "", ANYONE, ANYONE),
    ("join-by-code", "", ANYONE, ANYONE),
    ("reset", "forged", NOBODY, NOBODY),
    ("reset-links", "", ADMINISTRATOR, ADMINISTRATOR),
    ("instructors", "", ADMINISTRATOR, ADMINISTRATOR),
    ("private-addresses", "", ADMINISTRATOR, ADMINISTRATOR),
    ("new-course", "", ADMINISTRATOR, ADMINISTRATOR),
    ("course", "course", MEMBERS, MEMBERS),
    ("people", "course", STAFF, INSTRUCTOR),
    ("drop-person", "course place", None, INSTRUCTOR),
    ("activity", "course", INSTRUCTOR, INSTRUCTOR),
    ("providers", "course", INSTRUCTOR, INSTRUCTOR),
    ("provider", "course provider", INSTRUCTOR, INSTRUCTOR),
    ("new-provider", "course", INSTRUCTOR, INSTRUCTOR),
    ("test-provider", "course provider", None, INSTRUCTOR),
    ("task-sets", "course", STAFF, INSTRUCTOR),
    ("draw-task-set", "course", None, INSTRUCTOR),
    ("task-set", "course version", STAFF, INSTRUCTOR),
    ("task-set-archive", "course version", STAFF, STAFF),
    ("task-set-task", "course version revision", STAFF, INSTRUCTOR),
    ("task-set-changes", "course version version", STAFF, STAFF),
    ("course-settings", "course", INSTRUCTOR, INSTRUCTOR),
    ("copy-course", "course", "403 403 403 403 404 404", "403 403 403 403 404 404"),
    ("view-as", "course", None, STAFF),
    ("course-gradebook", "course", STAFF, STAFF),
    ("exports", "course", STAFF, STAFF),
    ("export", "course table", STAFF, STAFF),
    ("export", "course forged", "404 404 403 403 404 404", None),
    ("roster-preview", "course forged", INSTRUCTOR, INSTRUCTOR),
    ("invitations", "course", INSTRUCTOR, INSTRUCTOR),
    ("email-invitations", "course", None, INSTRUCTOR),
    ("join-code", "course", None, INSTRUCTOR),
    ("person", "course place", INSTRUCTOR, INSTRUCTOR),
    ("teams", "assignment", STAFF, STAFF),
    ("own-team", "assignment", None, MEMBERS),
    ("heat-map", "assignment", STAFF, STAFF),
    ("student", "assignment place", STAFF, STAFF),
    ("regrades", "assignment", INSTRUCTOR, INSTRUCTOR),
    ("regrade", "assignment regrade", INSTRUCTOR, INSTRUCTOR),
    ("reveal", "assignment", None, INSTRUCTOR),
    ("pick", "receipt", None, OWNER),
    ("restore", "receipt", None, INSTRUCTOR),
    ("new-assignment", "course", INSTRUCTOR, INSTRUCTOR),
    ("assignment", "assignment", MEMBERS, MEMBERS),
    ("assignment", "draft", "yes yes 404 404 404 404", "yes yes 404 404 404 404"),
    ("kit", "assignment", MEMBERS, MEMBERS),
    ("kit", "draft", "yes yes 404 404 404 404", "yes yes 404 404 404 404"),
    ("edit-assignment", "assignment", INSTRUCTOR, INSTRUCTOR),
    ("materials", "assignment", INSTRUCTOR, INSTRUCTOR),
    ("rubric", "assignment", INSTRUCTOR, INSTRUCTOR),
    ("publishing", "assignment", STAFF, STAFF),
    ("publish", "assignment", None, INSTRUCTOR),
    ("gradebook", "assignment", STAFF, STAFF),
    ("release", "assignment", None, INSTRUCTOR),
    ("withdraw", "assignment", None, INSTRUCTOR),
    ("run-hidden", "assignment", None, STAFF),
    ("control", "assignment", None, STAFF),
    ("cancel", "receipt", None, STAFF),
    ("queue", "course", STAFF, STAFF),
    ("submission", "receipt", OWNER, OWNER),
    ("submission-files", "receipt", OWNER, OWNER),
    ("compare", "receipt", OWNER, OWNER),
    ("mark", "receipt", None, STAFF),
    ("review", "assignment", STAFF, INSTRUCTOR),
    ("next-case", "assignment", STAFF, STAFF),
    ("case", "assignment case", STAFF, STAFF),
    ("case", "draft case", NOBODY, None),
    ("hold", "assignment case", None, STAFF),
    ("revise-comment", "assignment", None, STAFF),
    ("judge", "assignment", STAFF, INSTRUCTOR),
    ("health", "assignment", STAFF, STAFF),
    ("task-runs", "assignment revision", STAFF, STAFF),
    ("drop-and-regrade", "assignment revision", None, INSTRUCTOR),
    ("source", "receipt", OWNER, STAFF),
    ("pdf", "receipt", "404 404 404 403 404 404", None),
    ("appeal", "receipt", None, OWNER),
    ("own-cause", "receipt public", None, OWNER),
    ("own-cause", "receipt hidden", None, NOT_STUDENTS),
    ("run-text", "receipt public", OWNER, OWNER),
    ("run-text", "receipt hidden", NOT_STUDENTS, NOT_STUDENTS),
    ("trials", "receipt public", OWNER, OWNER),
    ("trials", "receipt hidden", NOT_STUDENTS, NOT_STUDENTS),
    ("run", "receipt public", OWNER, STAFF),
    ("run", "receipt hidden", NOT_STUDENTS, STAFF),
    ("run", "receipt classmates", "404 404 404 403 404 404", None),
]
# The method, the operation, what it is about, what is sent, and the answers.
API = [
    ("get", "me", "", {}, ANYONE),
    ("get", "assignments", "course", {}, MEMBERS),
    ("get", "assignment", "assignment", {}, MEMBERS),
    ("get", "assignment", "draft", {}, "yes yes 404 404 404 404"),
    ("get", "starter_kit", "assignment", {}, MEMBERS),
    ("post", "submit", "assignment", {"file": ("agent.py", b"print()")}, MEMBERS),
    ("get", "submission", "receipt", {}, OWNER),
    ("post", "pick", "receipt", {}, "400 400 400 403 404 404"),
    ("get", "files", "receipt", {}, OWNER),
    ("get", "run", "receipt public", {}, OWNER),
    ("get", "run", "receipt hidden", {}, NOT_STUDENTS),
    ("get", "run", "receipt classmates", {}, "404 404 404 403 404 404"),
    ("get", "grades", "assignment", {}, STAFF),
    ("get", "export", "course table", {}, STAFF),
    ("get", "publishing", "assignment", {}, STAFF),
    ("post", "release", "assignment", {"while_open": True}, INSTRUCTOR),
    ("put", "extension", "assignment place", {"due_at": None}, STAFF),
    ("put", "override", "assignment place", {"reason": "x"}, STAFF),
    ("post", "push", "course", {"file": ("a", b"b")}, "400 403 403 403 404 404"),
]
OPEN_TO_STRANGERS = {
    *(row[0] for row in TABLE if row[0].startswith(("lti-", "openid", "api:"))),
    "account_login",
    "first-administrator",
    "join",
    "join-by-code",
    "manual",
    "forgot",
    "site-health",
    "reset",
}


@pytest.fixture
def things(cast, course, assignment, draft, submit, work, provider):
    own, other = submit(assignment), submit(assignment, person=cast.classmate)
    work()
    unpublished = draft(live=provider)
    platform = Platform.objects.create(name="LMS")
    platform.connections.create(course=course)
    return {
        "platform": platform.pk,
        "forged": "forged:token",
        "page": "students",
        "table": "runs.csv",
        "revision": assignment.listings.filter(public=False)[0].revision_id,
        "regrade": start_regrade(
            assignment, actor=cast.instructor.user, reason="x", extra_trials=1
        ).pk,
        "course": course.pk,
        "place": course.memberships.get(user=cast.classmate.user).pk,
        "provider": unpublished.provider_id,
        "version": assignment.task_set_version_id,
        "assignment": assignment.pk,
        "case": assignment.cases.first().pk,
        "draft": unpublished.pk,
        "receipt": own.receipt,
        "public": own.grading.runs.filter(public=True)[0].key,
        "hidden": own.grading.runs.filter(public=False)[0].key,
        "classmates": other.grading.runs.filter(public=True)[0].key,
    }


def answer(request, *arguments, **fields):
    with transaction.atomic():
        status = request(*arguments, **fields).status_code
        transaction.set_rollback(True)
    return "yes" if status < 400 else str(status)


def test_every_url_has_a_row():
    assert {row[0] for row in TABLE} | {f"api:{row[1]}" for row in API} == named_urls().keys()


def test_each_role_gets_its_answer(cast, things):
    for name, about, *expected in TABLE:
        url = reverse(name, args=[things[thing] for thing in about.split()])
        for method, wanted in zip(("get", "post"), expected, strict=True):
            if wanted:
                got = [answer(getattr(getattr(cast, who).client, method), url) for who in PEOPLE]
                assert " ".join(got) == wanted, (method, name, about)
        if not expected[0]:
            assert cast.instructor.client.get(url).status_code == 405
        if name not in OPEN_TO_STRANGERS:
            assert Client().get(url).url.startswith(reverse("account_login")), name

    people = [person for who in PEOPLE if (person := getattr(cast, who)).api]
    for method, name, about, fields, wanted in API:
        ids = [things[thing] for thing in about.split()]
        got = [answer(person.call, method, name, *ids, **fields) for person in people]
        assert " ".join(got) == wanted, (name, about)
        with_a_session = getattr(cast.instructor.client, method)(reverse(f"api:{name}", args=ids))
        assert with_a_session.status_code == 401


def test_an_archived_course_can_be_read_and_not_changed(cast, course, things):
    course.archived_at = course.created_at
    course.save()
    still_work = {"archive-course", "lms", "view-as", "exports"}
    for name, about, on_get, on_post in TABLE:
        if about.startswith(("course", "assignment", "receipt")) and "lti-" not in name:
            url, client = (
                reverse(name, args=[things[one] for one in about.split()]),
                cast.instructor.client,
            )
            assert not on_get or answer(client.get, url) == on_get.split()[0], name
            refused = answer(client.post, url) == "403"
            assert not on_post or refused or name in {*still_work, "export"}, name
    assert cast.student.call(
        "post", "submit", things["assignment"], file=("a.py", b"x")
    ).json() == {"problems": ["This course is archived. An instructor can reopen it in Settings."]}


@pytest.mark.parametrize("standing", ["invited", "dropped"])
def test_only_active_members_get_in(cast, course, standing):
    course.memberships.filter(role="ta").update(standing=standing)
    assert cast.ta.get("course", course.pk).status_code == 404


def test_an_instructor_cannot_reach_another_courses_things_through_their_own(cast, things):
    cast.administrator.post("new-course", name="Mine", time_zone="UTC")
    mine = cast.administrator.user.memberships.get().course_id
    for page, thing in (
        ("task-set", "version"),
        ("provider", "provider"),
        ("drop-person", "place"),
        ("person", "place"),
        ("task-set-archive", "version"),
    ):
        assert cast.administrator.post(page, mine, things[thing]).status_code == 404


def test_a_refusal_explains_itself(cast, course):
    assert "staff can open this page" in cast.student.get("people", course.pk).text
