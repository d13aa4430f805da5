"""Launches, links, class lists and scores, against an independent platform on loopback."""

import html
import re
import threading
from datetime import timedelta

import httpx
import jwt
import pytest
from django.test import Client
from django.utils import timezone

from courses.accounts.actions import appoint_instructor, reset_password
from courses.accounts.links import Invitation, reset_path
from courses.models import User
from grading.grades.actions import edit_assignment, override_grade
from grading.lti.claims import Member
from grading.models import Launch, Passback
from tests.support.lms import ASSISTANT, LEARNER, TEACHER, Lms, key_pair
from tests.support.pages import words
from tests.support.site import PASSWORD

VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"


@pytest.fixture
def registered(cast, client):
    with Lms("http://testserver") as lms:
        lms.registration.set_tool_key_set(client.get("/lti/keys/").json())
        assert "Saved" in cast.administrator.post("platforms", **lms.settings).text
        lms.enrol("teacher", TEACHER)
        yield lms


@pytest.fixture
def lms(registered, cast, course):
    code = cast.instructor.get("lms", course.pk).context["code"]
    page = launch(registered, "teacher", browser := Client())
    browser.post(f"/lti/connect/{page.context['key']}/", {"code": code})
    return registered


def answer(lms, who, browser, **how):
    """The form that the LMS has the browser send."""
    page = httpx.get(browser.get(lms.login_url(who, **how)).url, verify=False).text
    return re.search('action="(.*?)"', page)[1], dict(
        re.findall('name="(.*?)" value="(.*?)"', page)
    )


def launch(lms, who, browser=None, **how):
    browser = browser or Client()
    return browser.post(*answer(lms, who, browser, **how), follow=True)


def signed_in_as(response):
    return getattr(response.wsgi_request.user, "email", None)


def sync(cast, course):
    page = cast.instructor.post("sync-lms", course.pk)
    if "plan" not in page.context:
        return page
    shown = page.context["plan"].fingerprint
    return cast.instructor.post("sync-lms", course.pk, shown=shown, drop="on")


def add_link(lms, title):
    page = launch(lms, "teacher", choose=1)
    token = re.search(rf'value="([^"]+)">{title}', page.text)[1]
    httpx.post(page.context["return_url"], data={"JWT": token}, verify=False).raise_for_status()
    return jwt.decode(token, options={"verify_signature": False})


def role_of(course, name):
    return course.memberships.get(user__email=f"{name}@example.edu").role


def test_a_course_is_connected_by_its_teacher_with_an_instructors_code(registered, cast, course):
    lms, browser = registered, Client()
    lms.enrol("ada")
    assert "has not connected this course" in launch(lms, "ada").text
    assert not cast.ta.get("lms", course.pk).context["code"]
    url = f"/lti/connect/{launch(lms, 'teacher', browser).context['key']}/"
    assert "code is wrong" in browser.post(url, {"code": "1:2:3"}).text
    code = cast.instructor.get("lms", course.pk).context["code"]
    assert signed_in_as(browser.post(url, {"code": code}, follow=True)) == "teacher@example.edu"
    assert "Connected to Agents 101 in Sample LMS" in cast.ta.get("lms", course.pk).text

    url = f"/lti/connect/{launch(lms, 'teacher', browser, course='another').context['key']}/"
    assert "connected to an LMS already" in browser.post(url, {"code": code}).text


def test_a_launch_gives_the_lms_role_and_follows_its_changes(lms, cast, course):
    lms.enrol("ada"), lms.enrol("bo", ASSISTANT), lms.enrol("cy", email=None)
    pages = [launch(lms, who) for who in ("ada", "bo", "cy")]
    assert [page.context["viewer"].role for page in pages] == ["student", "ta", "student"]
    assert signed_in_as(pages[2]).endswith(".invalid")
    course.memberships.filter(user__email="ada@example.edu").update(role="ta")
    lms.enrol("bo", LEARNER, email="changed@example.edu")
    launch(lms, "ada"), launch(lms, "bo")
    assert (role_of(course, "ada"), role_of(course, "bo")) == ("ta", "student")

    cast.instructor.post("drop-person", course.pk, pages[0].context["viewer"].pk)
    assert "You were removed" in launch(lms, "ada").text
    lms.enrol("dean", [f"{VOCABULARY}institution/person#Instructor"])
    assert "no student, TA or instructor" in launch(lms, "dean").text


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["Learner"], "student"),
        (["Instructor", "Learner"], "instructor"),
        ([f"{VOCABULARY}membership/Learner#Instructor"], "student"),
        ([f"{VOCABULARY}membership/Instructor#Grader", *TEACHER], "ta"),
        (
            [f"{VOCABULARY}membership#Mentor", f"{VOCABULARY}membership/Learner#NonCreditLearner"],
            None,
        ),
        ([f"{VOCABULARY}system/person#Administrator"], None),
        ([], None),
    ],
)
def test_roles(roles, role):
    assert Member.model_validate({"user_id": "a", "roles": roles}).role == role


def test_replayed_expired_and_wrongly_signed_launches_are_refused(lms):
    def refusal(url, form, browser):
        page = browser.post(url, form, follow=True)
        assert (page.status_code, signed_in_as(page)) == (400, None)
        return words(page)

    lms.enrol("ada")
    url, form = answer(lms, "ada", browser := Client())
    assert signed_in_as(browser.post(url, form, follow=True)) == "ada@example.edu"
    browser.post("/sign-out/")
    assert "used already" in refusal(url, form, browser)
    assert "expired" in refusal(*answer(lms, "ada", browser, lasts=-5), browser)
    assert "another browser" in refusal(*answer(lms, "ada", browser), Client())
    _, fresh = answer(lms, "ada", browser)
    assert "another request" in refusal(url, fresh | {"id_token": form["id_token"]}, browser)
    assert "did not begin here" in refusal(url, fresh | {"state": "made-up"}, browser)

    claims = jwt.decode(fresh["id_token"], options={"verify_signature": False})
    header = jwt.get_unverified_header(fresh["id_token"])
    own, other = key_pair("own")[0], key_pair("other")[0]
    lti = "https://purl.imsglobal.org/spec/lti/claim/"
    for token in (
        jwt.encode(claims, other, "RS256", header),
        jwt.encode(claims, None, "none", {"kid": header["kid"]}),
        jwt.encode(claims | {"aud": "another tool"}, own, "RS256", header),
        jwt.encode(claims | {"iss": "https://another.example"}, own, "RS256", header),
        jwt.encode(claims | {f"{lti}deployment_id": "another"}, own, "RS256", header),
        jwt.encode({k: v for k, v in claims.items() if k != "exp"}, own, "RS256", header),
        "W10.W10.W10",
        "",
    ):
        assert "cannot be trusted" in refusal(url, fresh | {"id_token": token}, browser)
    assert "no usable context" in refusal(
        *answer(lms, "ada", browser, claims={f"{lti}context": None}), browser
    )
    assert "not registered" in browser.get("/lti/login/", {"iss": "x", "login_hint": "a"}).text


def test_a_matching_address_takes_over_no_account(lms, cast, course):
    cast.instructor.enrol(course, people="invited@example.edu", role="ta")
    appoint_instructor(actor=cast.administrator.user, email="new@example.edu", name="New")
    for name in ("student", "administrator", "invited", "new"):
        lms.enrol(f"like-{name}", email=f"{name.upper()}@example.edu")
        page = launch(lms, f"like-{name}")
        assert "Which account is yours?" in page.text
        assert signed_in_as(page) is None
    sync(cast, course)
    for name in ("student", "administrator", "invited", "new"):
        assert signed_in_as(launch(lms, f"like-{name}")) is None

    # Its owner signs in once, and says so.
    page = launch(lms, "like-student", browser := cast.student.client)
    assert "signed in to Thrice as student@example.edu" in words(page)
    browser.post(page.request["PATH_INFO"], {"use": ""})
    assert signed_in_as(launch(lms, "like-student")) == "student@example.edu"

    reset_password(reset_path(User.objects.get(pk=cast.student.user.pk)).split("/")[2], PASSWORD)
    assert signed_in_as(launch(lms, "like-student")) is None


def test_a_browser_that_someone_else_left_signed_in_is_not_linked(lms, cast):
    lms.enrol("ada")
    page = launch(lms, "ada", browser := cast.ta.client)
    page = browser.post(page.request["PATH_INFO"], {"other": ""}, follow=True)
    assert signed_in_as(page) == "ada@example.edu"
    assert not cast.ta.user.socialaccount_set.exists()


def test_an_invitation_cannot_set_the_password_of_someone_who_came_by_launch(lms, cast, client):
    lms.enrol("ada")
    launch(lms, "ada")
    cast.administrator.post("new-course", name="Other", time_zone="UTC")
    other = cast.administrator.user.memberships.get().course
    cast.administrator.enrol(other, people="ada@example.edu")
    place = other.memberships.get(role="student")
    fields = {"name": "X", "password": PASSWORD, "again": PASSWORD}
    assert "sign-in" in client.post(Invitation(place.user, place).path, fields).url
    assert not User.objects.get(pk=place.user_id).has_usable_password()


def test_a_sync_adds_every_page_of_students_and_drops_those_who_left(lms, cast, course):
    for name in ("student", "ada", "bo", "cy"):
        lms.enrol(name, lis_person_sourcedid=f"id-{name}")
    lms.enrol("gone", status="Inactive"), lms.enrol("helper", ASSISTANT)
    launch(lms, "helper")
    assert "Added 3 people, changed 1 and dropped 1" in sync(cast, course).text
    assert "Added 0 people, changed 0 and dropped 0" in sync(cast, course).text
    ids = course.memberships.students().values_list("student_id", flat=True)
    assert sorted(ids) == ["id-ada", "id-bo", "id-cy", "id-student"]
    assert launch(lms, "ada").context["viewer"].student_id == "id-ada"

    del lms.people["bo"], lms.people["helper"]
    lms.people["cy"]["email"] = "elsewhere@example.edu"
    assert "Added 0 people, changed 0 and dropped 2" in sync(cast, course).text
    lms.is_down = True
    assert "Nothing was changed. The LMS answered 503" in html.unescape(sync(cast, course).text)


def test_a_silent_lms_is_not_waited_for(lms, cast, course, monkeypatch):
    monkeypatch.setattr("grading.lti.tool.TIMEOUT_SECONDS", 0.05)
    url, form = answer(lms, "teacher", browser := Client())
    lms.hang = threading.Event()
    assert "ReadTimeout" in sync(cast, course).text
    assert "timed out" in browser.post(url, form).text
    lms.hang.set()


def test_a_deep_link_leads_to_its_assignment(lms, cast, assignment, draft):
    draft(title="Later")
    said = add_link(lms, "Homework")
    assert said["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "ours"
    add_link(lms, "Later")
    assert lms.links[0]["lineItem"]["scoreMaximum"] == 100
    lms.enrol("ada")
    assert launch(lms, "ada", link=0).context["assignment"] == assignment
    assert "not open yet" in launch(lms, "ada", link=1).text
    lms.links[1]["custom"]["thrice_assignment"] = "999"
    assert "made for another course" in launch(lms, "ada", link=1).text
    assert "Only the course" in launch(lms, "ada", choose=1).text


@pytest.fixture
def graded(lms, cast, course, assignment, submit, finish):
    lms.enrol("student"), lms.enrol("classmate"), lms.enrol("absent")
    sync(cast, course)
    submit(assignment), submit(assignment, person=cast.classmate)
    finish(lambda run: run.grading.submissions.get().uploader == cast.student.user)
    return assignment


@pytest.fixture
def send(work, dispatcher):
    def send():
        work(lambda: dispatcher.idle and not Passback.objects.filter(state="queued"))

    return send


def test_the_lms_shows_released_points_and_follows_them(lms, cast, graded, send):
    add_link(lms, "Homework")
    send()
    assert lms.scores == []
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (0, 100)}]
    assert "Scores in the LMS : ✓ 2 sent" in words(cast.ta.get("gradebook", graded.pk))

    staff = {"actor": cast.ta.user, "reason": "x"}
    override_grade(graded, cast.classmate.user, points=42.5, **staff)
    override_grade(graded, cast.student.user, excused=True, **staff)
    send(), send()
    assert lms.gradebook() == [{"student": None, "classmate": (42.5, 100)}]
    assert len(lms.scores) == 4
    assert "1 excused" in cast.ta.get("lms", graded.course_id).text
    cast.instructor.post("withdraw", graded.pk)
    send()
    assert lms.gradebook() == [{"student": None, "classmate": None}]


def test_scores_outlast_an_outage_and_a_deleted_column(lms, cast, graded, send):
    lms.is_down = True
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    page = words(cast.ta.get("lms", graded.course_id))
    assert "✕ 2 failed" in page
    assert "Student Sample, Homework: The LMS answered 503: Down for maintenance" in page
    assert set(Passback.objects.values_list("state", "faults")) == {("held", 3)}

    lms.is_down = False
    Passback.objects.update(available_at=timezone.now() - timedelta(hours=2))
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (0, 100)}]

    lms.line_items.clear()
    override_grade(graded, cast.classmate.user, points=7, actor=cast.ta.user, reason="x")
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (7, 100)}]
    lms.scores.clear()
    cast.ta.post("send-to-lms", graded.pk)
    send()
    assert len(lms.scores) == 2


def test_removing_a_platform_ends_its_sign_ins_and_keeps_the_work(lms, cast, course):
    lms.enrol("ada")
    launch(lms, "ada")
    cast.administrator.post("platform", course.lms.platform_id, remove="")
    assert "not registered" in Client().get(lms.login_url("ada")).text
    assert role_of(course, "ada") == "student"


def test_a_link_that_is_pointed_elsewhere_takes_its_column_along(lms, cast, graded, send, publish):
    other = publish(title="Other")
    add_link(lms, "Homework"), launch(lms, "teacher", link=0)
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    lms.links[0]["custom"]["thrice_assignment"] = str(other.pk)
    launch(lms, "teacher", link=0)
    send(), send()
    scores = {"student": (100, 100), "classmate": (0, 100)}
    assert lms.gradebook() == [dict.fromkeys(scores), scores]


def test_the_first_column_keeps_the_scores_even_after_archiving(lms, cast, course, graded, send):
    edit_assignment(graded, actor=cast.instructor.user, due_at=timezone.now())
    cast.instructor.post("release", graded.pk)
    send()
    add_link(lms, "Homework")
    assert "go to another column" in launch(lms, "teacher", link=0).text
    override_grade(graded, cast.classmate.user, points=55, actor=cast.ta.user, reason="x")
    assert "is archived" in cast.instructor.post("archive-course", course.pk).text
    send(), send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (55, 100)}, {}]


def test_sending_again_clears_a_score_that_thrice_has_no_record_of(lms, cast, graded, send):
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    Passback.objects.all().delete()
    graded.course.memberships.filter(user=cast.student.user).update(standing="dropped")
    override_grade(graded, cast.classmate.user, excused=True, actor=cast.ta.user, reason="x")
    cast.ta.post("send-to-lms", graded.pk)
    send()
    assert lms.gradebook() == [{"student": (100, 100), "classmate": None}]


def test_a_classmates_account_cannot_be_taken_until_it_is_unlinked(lms, cast, course, graded):
    def use(who):
        page = launch(lms, who, cast.student.client)
        return cast.student.client.post(page.request["PATH_INFO"], {"use": ""}).text

    lms.enrol("newcomer")
    assert "In this course you are classmate@example.edu" in use("classmate")
    assert "belongs to someone else in the LMS" in use("newcomer")
    assert not cast.student.user.socialaccount_set.exists()
    cast.instructor.post("lms", course.pk, unlink="Student@example.edu")
    use("newcomer")
    assert course.lms.seats.get(subject="newcomer").membership.user == cast.student.user


def test_a_sync_follows_a_demotion_and_not_a_borrowed_address(lms, cast, course):
    lms.enrol("bo", ASSISTANT), launch(lms, "bo"), lms.enrol("bo", LEARNER)
    lms.enrol("borrower", email="student@example.edu", lis_person_sourcedid="999")
    course.memberships.filter(user=cast.student.user).update(student_id="111")
    preview = cast.instructor.post("sync-lms", course.pk).text
    assert "but another id" in preview
    assert "gets the role Student" in preview
    sync(cast, course), sync(cast, course)
    assert role_of(course, "bo") == "student"
    assert course.memberships.students().get(user=cast.student.user).student_id == "111"
    assert not course.lms.seats.filter(subject="borrower")


def test_erasing_someone_forgets_their_unfinished_launch(lms, cast):
    lms.enrol("student"), launch(lms, "student")
    email = "student@example.edu"
    assert email in str(list(Launch.objects.values()))
    cast.administrator.post("personal-data", email=email, again=email, erase="")
    assert email not in str(list(Launch.objects.values()))


def test_unlinking_shuts_the_wrong_person_out_and_takes_their_score_back(lms, cast, graded, send):
    launch(lms, "absent")
    absent = User.objects.get(email="absent@example.edu")
    override_grade(graded, absent, points=9, actor=cast.ta.user, reason="x")
    cast.instructor.post("release", graded.pk, while_open="on")
    send()
    page = cast.instructor.post("lms", graded.course_id, unlink=absent.email)
    assert "needs a password reset" in page.text
    assert lms.gradebook() == [{"student": (100, 100), "classmate": (0, 100), "absent": None}]
    assert signed_in_as(launch(lms, "absent")) is None
    lms.is_down = True
    page = cast.instructor.post("lms", graded.course_id, unlink="student@example.edu")
    assert "clear what its user student has for Homework" in page.text
