"""Launches, links and class lists, against an independent platform on loopback."""

import html
import threading

import jwt
import pytest
from django.test import Client

from courses.accounts.actions import appoint_instructor, reset_password
from courses.accounts.links import Invitation, reset_path
from courses.models import User
from grading.lti.claims import Member
from grading.models import Launch
from tests.support.launching import add_link, answer, launch, role_of, signed_in_as, sync
from tests.support.lms import ASSISTANT, LEARNER, TEACHER, key_pair
from tests.support.pages import words
from tests.support.site import PASSWORD

VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"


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


def test_removing_a_platform_ends_its_sign_ins_and_keeps_the_work(lms, cast, course):
    lms.enrol("ada")
    launch(lms, "ada")
    cast.administrator.post("platform", course.lms.platform_id, remove="")
    assert "not registered" in Client().get(lms.login_url("ada")).text
    assert role_of(course, "ada") == "student"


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
