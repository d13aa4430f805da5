from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse

from agentcore.errors import InputError
from courses.accounts import links
from courses.models import AuditEntry, User
from courses.rosters.pasted import read_people
from courses.sheets.people import Person
from tests.support.pages import invitation, words

NEW = {"name": "New Person", "password": "plenty long enough", "again": "plenty long enough"}
ADA, BO = Person("ada@example.edu", "Ada Ann Example"), Person("bo@example.edu")


def add(person, course, email, role="student"):
    return person.enrol(course, people=email, role=role)


def test_the_first_administrators_link_works_once(db, client):
    path = links.first_administrator_path()
    assert (
        "too common"
        in client.post(path, {"email": "a@example.edu", **NEW, "password": "password"}).text
    )
    assert "New course" in client.post(path, {"email": "A@example.edu", **NEW}, follow=True).text
    assert Client().post(path, {"email": "b@example.edu", **NEW}).status_code == 404
    assert links.first_administrator_path() is None
    assert User.objects.get().email == "a@example.edu"


def test_sign_in_ignores_case_and_limits_guesses_by_account(cast):
    def sign_in(email, password):
        return Client().post(reverse("account_login"), {"login": email, "password": password})

    for _ in range(10):
        assert sign_in("ta@example.edu", "a guess").status_code == 200
    assert "Too many" in sign_in("ta@example.edu", "a long password").text
    assert sign_in(" Student@Example.edu", "a long password").url == reverse("home")


def test_an_appointed_instructor_joins_and_creates_a_course(cast, client):
    page = cast.administrator.post("instructors", email="new@example.edu", name="New")
    client.post(invitation(page, "new@example.edu"), NEW)
    made = client.post(
        reverse("new-course"), {"name": "Mine", "time_zone": "Asia/Tokyo"}, follow=True
    )
    assert "New assignment" in made.text


def test_an_invitation_works_once_and_expires(cast, course, client, monkeypatch):
    path = invitation(add(cast.instructor, course, "new@example.edu"), "new@example.edu")
    with monkeypatch.context() as patch:
        patch.setattr(links, "LIFETIME", timedelta(seconds=-1))
        assert client.get(path).status_code == 404
    assert "differ" in client.post(path, NEW | {"again": "something else"}).text
    assert client.post(path, NEW).url == reverse("course", args=[course.pk])
    assert Client().post(path, NEW | {"name": "Intruder"}).status_code == 404


def test_an_invitation_cannot_take_over_an_account(cast, course, client):
    path = invitation(
        add(cast.instructor, course, "outsider@example.edu", "ta"), "outsider@example.edu"
    )
    assert client.post(path, NEW).url.startswith(reverse("account_login"))
    assert "Sign in as outsider@example.edu" in cast.instructor.client.post(path, NEW).text
    assert cast.outsider.get("task-sets", course.pk).status_code == 404
    cast.outsider.client.post(path)
    assert cast.outsider.get("task-sets", course.pk).status_code == 200
    assert User.objects.get(email="outsider@example.edu").check_password("a long password")


def test_one_courses_link_does_not_open_another(cast, course, client):
    cast.administrator.post("new-course", name="Other", time_zone="UTC")
    other = cast.administrator.user.memberships.get().course
    add(cast.administrator, other, "new@example.edu", "ta")
    client.post(invitation(add(cast.instructor, course, "new@example.edu"), "new@example.edu"), NEW)
    assert client.get(reverse("course", args=[course.pk])).status_code == 200
    assert client.get(reverse("course", args=[other.pk])).status_code == 404


def test_only_instructors_see_links(cast, course):
    add(cast.instructor, course, "new@example.edu", "instructor")
    assert "/join/" not in cast.ta.get("people", course.pk).text


def test_adding_twice_changes_nothing_and_a_dropped_person_can_return(cast, course):
    assert "Added 0 people, changed 0" in words(add(cast.instructor, course, "TA@example.edu"))
    assert course.memberships.get(user=cast.ta.user).role == "ta"
    place = course.memberships.get(user=cast.student.user)
    cast.instructor.post("drop-person", course.pk, place.pk)
    assert cast.student.get("course", course.pk).status_code == 404
    add(cast.instructor, course, "student@example.edu")
    assert cast.student.get("course", course.pk).status_code == 200
    activity = words(cast.instructor.get("activity", course.pk))
    assert "Instructor Added: Student role: student" in activity
    assert "Instructor Removed: Student" in activity


def test_an_instructor_cannot_leave_a_course_without_one(cast, course):
    own = course.memberships.get(role="instructor")
    assert "cannot remove yourself" in cast.instructor.post("drop-person", course.pk, own.pk).text


def test_the_audit_log_cannot_be_rewritten(course):
    with pytest.raises(TypeError):
        AuditEntry.objects.get().save()


@pytest.mark.parametrize(
    "text",
    [
        "Ada Ann Example <ada@example.edu>\nbo@example.edu",
        '"Ada Ann Example" <Ada@Example.edu>; bo@example.edu, BO@example.edu',
        "\ufeffName\tEmail\r\nAda Ann Example\tada@example.edu\r\n\r\n\tbo@example.edu\r\n",
        "ada@example.edu,Ada Ann Example\nbo@example.edu,",
    ],
)
def test_people_as_they_are_pasted(text):
    assert read_people(text) == [ADA, BO]


def test_bad_lines_are_named_and_nobody_is_added(cast, course):
    with pytest.raises(InputError, match=r"Line 2 has no email address: Bo\nLine 3: c@d is not"):
        read_people("a@example.edu\nBo\nc@d")
    page = add(cast.instructor, course, "a@example.edu\nBo")
    assert "a@example.edu\nBo</textarea>" in page.text
    assert not User.objects.filter(email="a@example.edu")


def test_an_account_that_another_courses_staff_could_have_opened_needs_its_own_link(
    cast, course, client
):
    cast.administrator.post("new-course", name="Other", time_zone="UTC")
    other = cast.administrator.user.memberships.get().course
    client.post(invitation(add(cast.instructor, course, "new@example.edu"), "new@example.edu"), NEW)
    add(cast.administrator, other, "new@example.edu")
    assert client.get(reverse("course", args=[other.pk])).status_code == 404


def test_a_courses_link_cannot_claim_an_appointed_instructor(cast, course, client):
    path = invitation(add(cast.instructor, course, "new@example.edu"), "new@example.edu")
    cast.administrator.post("instructors", email="new@example.edu", name="New")
    assert "link from your administrator first" in client.post(path, NEW).text


def test_removing_someone_ends_their_links_for_good(cast, course, client):
    old = invitation(add(cast.instructor, course, "new@example.edu", "ta"), "new@example.edu")
    cast.instructor.post("drop-person", course.pk, course.memberships.get(standing="invited").pk)
    new = invitation(add(cast.instructor, course, "new@example.edu", "ta"), "new@example.edu")
    assert [client.get(path).status_code for path in (old, new)] == [404, 200]


def test_guesses_elsewhere_do_not_lock_out_a_known_browser(cast, client):
    fields = {"login": "student@example.edu", "password": "a long password"}
    client.post(reverse("account_login"), fields)
    client.post(reverse("account_logout"))
    for _ in range(11):
        Client().post(reverse("account_login"), fields | {"password": "a guess"})
    assert client.post(reverse("account_login"), fields).url == reverse("home")
