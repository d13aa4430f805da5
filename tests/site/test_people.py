import csv
import email
import io
import re
import socket
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from django.urls import reverse

from courses.models import AuditEntry, Membership, User
from tests.support.pages import invitation, row_of, words

LMS = Path(__file__).parent / "samples" / "lms"
NEW = {"name": "New Person", "password": "plenty long enough", "again": "plenty long enough"}


def sample(name):
    return name, (LMS / name).read_bytes()


def snapshot():
    return list(Membership.objects.values()), User.objects.count(), AuditEntry.objects.count()


def test_a_preview_writes_nothing_and_importing_twice_changes_nothing(cast, course):
    before = snapshot()
    preview = words(
        cast.instructor.post("people", course.pk, role="student", file=sample("moodle.csv"))
    )
    assert "4 to add, in the role Student; 0 to change; 0 unchanged; 2 to drop" in preview
    assert "Dropped Student, Classmate" in preview
    assert snapshot() == before
    done = cast.instructor.enrol(course, file=sample("moodle.csv"))
    assert "Added 4 people, changed 0 and dropped 2" in words(done)
    after = snapshot()
    for name in ("moodle.csv", "gradescope.csv", "typed-in-excel.csv"):
        cast.instructor.enrol(course, file=sample(name))
        assert snapshot() == after
    assert "changed 4" in words(cast.instructor.enrol(course, file=sample("canvas.csv")))


def test_a_list_without_addresses_needs_a_domain(cast, course):
    assert "give the domain" in words(cast.instructor.enrol(course, file=sample("blackboard.xls")))
    page = cast.instructor.enrol(course, file=sample("canvas.csv"), domain="@Example.edu")
    assert row_of(page, "Ana Peña").startswith("Ana Peña apena@example.edu 00123 A01 Student")


def test_changes_are_shown_and_never_rename_or_move_an_account(cast, course):
    rows = "Name,Email,SID,Section\nStu,student@example.edu,007,A\nNew,typo@example.edu,8,A"
    cast.instructor.enrol(course, file=("a.csv", rows))
    old_link = invitation(cast.instructor.get("people", course.pk), "typo@example.edu")
    again = "a.csv", "Name,Email,SID,Section\nStu,other@example.edu,7,B\nNew,new@example.edu,8,A"
    preview = words(cast.instructor.post("people", course.pk, role="student", file=again))
    assert "Stu Sections from A to B" in preview
    assert "Stu goes on signing in as student@example.edu" in preview
    page = cast.instructor.enrol(course, file=again)
    assert row_of(page, "Stu").startswith("Stu student@example.edu 007 B")
    assert row_of(page, "New").startswith("New new@example.edu 8 A")
    assert Client().get(old_link).status_code == 404
    assert User.objects.get(email="student@example.edu").name == "Student"


def test_a_preview_that_has_gone_stale_is_shown_again(cast, course):
    page = cast.instructor.post("people", course.pk, role="student", file=sample("moodle.csv"))
    course.memberships.create(user=cast.outsider.user, role="student", standing="active")
    sent = {"shown": page.context["plan"].fingerprint, "drop": "on"}
    assert "3 to drop" in words(cast.instructor.client.post(page.request["PATH_INFO"], sent))


def test_a_dropped_student_keeps_their_work(cast, course, assignment, submit, finish):
    submit(assignment)
    finish()
    cast.instructor.enrol(course, file=sample("moodle.csv"))
    url = reverse("gradebook", args=[assignment.pk])
    assert "100.00" not in words(cast.ta.client.get(url))
    assert "100.00" in row_of(cast.ta.client.get(url, {"status": "dropped"}), "Student #")
    cast.instructor.enrol(course, people="student@example.edu")
    assert "100.00" in row_of(cast.ta.client.get(url), "Student #")


def test_a_higher_role_needs_its_own_link(cast, course):
    place = course.memberships.get(user=cast.student.user)
    page = cast.instructor.post("person", course.pk, place.pk, role="ta", sections="A, B")
    assert cast.student.get("people", course.pk).status_code == 404
    cast.student.client.post(invitation(page, "student@example.edu"))
    assert "A, B TA" in row_of(cast.student.get("people", course.pk), "Student student@")
    assert "role: student to ta" in words(cast.instructor.get("activity", course.pk))


def test_a_join_code_admits_newcomers_and_takes_over_nobody(cast, course, client):
    cast.instructor.enrol(course, people="listed@example.edu")
    code = cast.instructor.post("join-code", course.pk).context["viewer"].course.join_code

    def join(address, typed=code):
        return Client().post(
            reverse("join-by-code"), {"code": typed, "email": address, **NEW}, follow=True
        )

    assert "No course has this code" in words(join("new@example.edu", "WRONG"))
    for taken in ("listed@example.edu", "Instructor@example.edu"):
        assert "has an account or an invitation already" in words(join(taken))
    assert "Assignments" in words(join("new@example.edu", f"{code[:5]}-{code[5:]} ".lower()))
    assert "Assignments" in words(cast.outsider.post("join-by-code", code=code))
    refused = cast.administrator.post("instructors", email="new@example.edu", name="N")
    assert "Check that the person can sign in to it" in words(refused)
    cast.instructor.post("drop-person", course.pk, cast.outsider.user.memberships.get().pk)
    assert "You were removed" in words(cast.outsider.post("join-by-code", code=code))
    cast.instructor.post("join-code", course.pk, off="")
    assert "No course has this code" in words(join("later@example.edu"))


def test_with_no_mail_server_links_are_handed_out(cast, course, client):
    cast.instructor.enrol(course, people="=Sum <new@example.edu>")
    _, (name, _, link) = csv.reader(io.StringIO(cast.instructor.get("invitations", course.pk).text))
    assert name == "'=Sum"
    assert "This invitation is for new@example.edu" in words(client.get(link))
    assert "sends no email" in words(client.get(reverse("forgot")))
    path = invitation(
        cast.administrator.post("reset-links", email="student@example.edu"), "student@example.edu"
    )
    assert client.post(path, NEW).url == reverse("home")
    assert Client().get(path).status_code == 404
    assert cast.student.client.get(reverse("home")).status_code == 302


def test_a_lecture_hall_behind_one_address_can_sign_in(cast, students):
    for person in students(*(f"s{n}" for n in range(40))):
        fields = {"login": person.user.email, "password": "a slip"}
        Client().post(reverse("account_login"), fields)
        signed = Client().post(reverse("account_login"), fields | {"password": "a long password"})
        assert signed.url == reverse("home")


@pytest.fixture
def mailbox(settings):
    class Box(list):
        async def handle_DATA(self, server, session, envelope):
            if envelope.rcpt_tos == ["gone@example.edu"]:
                return "550 No such person"
            body = email.message_from_bytes(envelope.content).get_payload(decode=True).decode()
            self.append((envelope.rcpt_tos[0], re.search(r"https://site(\S+)", body)[1]))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        settings.EMAIL_HOST, settings.EMAIL_PORT = free.getsockname()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.SENDS_EMAIL, settings.SITE_URL = True, "https://site"
    server = Controller(box := Box(), hostname=settings.EMAIL_HOST, port=settings.EMAIL_PORT)
    server.start()
    yield box
    server.stop()


def test_invitations_and_resets_by_email(cast, course, client, work, mailbox):
    cast.instructor.enrol(course, people="new@example.edu gone@example.edu")
    cast.instructor.post("email-invitations", course.pk)
    work()
    page = cast.instructor.get("people", course.pk)
    assert "Emailed" in row_of(page, "new@")
    assert "No such person" in row_of(page, "gone@")
    ((to, path),) = mailbox
    assert to == "new@example.edu"
    assert client.post(path, NEW).url == reverse("course", args=[course.pk])

    for address in ("Student@example.edu", "student@example.edu", "nobody@example.edu"):
        assert "on its way" in words(
            Client().post(reverse("forgot"), {"email": address}, follow=True)
        )
    work()
    ((to, path),) = mailbox[1:]
    Client().post(path, NEW)
    assert User.objects.get(email=to).check_password(NEW["password"])
    assert to == "student@example.edu"
