"""What goes wrong when several things happen to one student in a term."""

import io
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from agentcore.errors import InputError
from courses.assignments.actions import release_results, withdraw_results
from courses.copying import copy_course
from courses.models import Listing, TaskSetVersion, User
from courses.rosters.actions import create_course
from courses.sheets.cells import csv_lines
from courses.sheets.filling import Column, fill_in
from courses.sheets.people import Person, read_roster
from courses.tasksets.actions import draw_starter_set, drop_task, upload_task_set
from grading.grades.actions import edit_course, grant_extension, override_grade
from grading.models import Grade, Run
from grading.regrades.actions import apply_regrade, renew_outdated, start_regrade
from grading.teams.actions import set_teams
from tests.support.files import WORKING, task_files, zipped
from tests.support.pages import words

DAY = timedelta(days=1)
BOTH = "student@example.edu, classmate@example.edu"
ADA = {1: Person("ada@x.edu", "Ada", "ada", "1")}


def points(person, assignment):
    return Grade.objects.get(user=person.user, assignment=assignment).points


@pytest.fixture
def late(publish):
    due = timezone.now() + DAY
    return lambda **more: publish(
        **{"due_at": due, "cutoff_at": due + 5 * DAY, "late_penalty": 10} | more
    )


@pytest.fixture
def regrade(cast, finish):
    def regrade(assignment, passes=lambda run: True, **how):
        made = start_regrade(assignment, actor=cast.instructor.user, reason="A bad check", **how)
        finish(passes)
        apply_regrade(made, actor=cast.instructor.user)
        assignment.refresh_from_db()

    return regrade


def test_a_new_teams_late_upload_needs_confirming(cast, late, submit, finish, clock):
    assignment = late(team_size=2)
    submit(assignment), submit(assignment, person=cast.classmate)
    set_teams(assignment, BOTH, actor=cast.ta.user)
    clock(assignment.due_at + 2.5 * DAY)
    sent = submit(assignment, f"{WORKING}# late")
    finish()
    assert [points(one, assignment) for one in (cast.student, cast.classmate)] == [100, 100]
    cast.student.post("pick", sent.receipt)
    assert [points(one, assignment) for one in (cast.student, cast.classmate)] == [70, 70]


def test_a_student_is_told_that_it_is_late_for_a_teammate(cast, late, submit, clock):
    assignment = late(team_size=2)
    set_teams(assignment, BOTH, actor=cast.ta.user)
    submit(assignment)
    grant_extension(assignment, cast.student.user, assignment.due_at + 3 * DAY, actor=cast.ta.user)
    clock(assignment.due_at + 2.5 * DAY)
    sent = submit(assignment, f"{WORKING}# late")
    assert "late for a teammate" in words(cast.student.get("submission", sent.receipt))


def test_no_slip_day_is_spent_where_lateness_is_free(cast, course, late, submit, finish, clock):
    edit_course(course, actor=cast.instructor.user, slip_days=2)
    free, dear = late(late_penalty=0), late()
    clock(free.due_at + 1.5 * DAY)
    submit(free), submit(dear)
    finish()
    assert points(cast.student, dear) == 100


def test_a_later_assignment_does_not_tell_which_was_best(cast, publish, submit, finish):
    first = publish(counts="best")
    second = publish(earlier=first)
    notes = []
    for person, better in ((cast.student, True), (cast.classmate, False)):
        submit(first, person=person)
        finish(lambda run: run.public or run.trial == 1)
        submit(second, person=person)
        finish()
        submit(first, f"{WORKING}# again", person=person)
        finish(lambda run, better=better: run.public or better)
        notes.append(submit(second, person=person).notes)
    assert notes[0] == notes[1]


def test_catching_up_reruns_what_the_regrade_did(cast, late, submit, finish, clock, regrade):
    assignment = late()
    submit(assignment)
    clock(assignment.due_at + DAY / 2)
    sent = submit(assignment, f"{WORKING}# late")
    finish(lambda run: run.public)
    regrade(assignment, redrawn=["*"])
    cast.student.post("pick", sent.receipt)
    renew_outdated()
    finish()
    assert points(cast.student, assignment) == 90


def test_a_class_regrade_keeps_one_students_version(cast, publish, submit, finish, regrade):
    assignment = publish(task_files("good") | task_files("broken"))
    submit(assignment)
    finish(sound := lambda run: run.revision.name != "broken")
    broken = assignment.listings.get(revision__name="broken").revision
    version = drop_task(assignment.task_set_version, broken, actor=cast.instructor.user)
    regrade(assignment, sound, version=version, student=cast.student.user)
    regrade(assignment, sound, extra_trials=2)
    assert points(cast.student, assignment) == 100


def test_a_large_regrade_is_left_to_the_worker(cast, assignment, students, submit, finish):
    people = students(*"abcdefg")
    for person in people:
        submit(assignment, person=person)
    finish(lambda run: run.public)
    made = start_regrade(assignment, actor=cast.instructor.user, reason="x", redrawn=["*"])
    assert not Run.objects.filter(grading__regrade=made)
    with pytest.raises(InputError, match="Wait"):
        apply_regrade(made, actor=cast.instructor.user)
    finish()
    apply_regrade(made, actor=cast.instructor.user)
    assert {points(one, assignment) for one in people} == {100}


def test_a_change_between_two_releases_is_explained(cast, assignment, submit, finish, regrade):
    submit(assignment)
    finish()
    release_results(assignment, actor=cast.instructor.user, while_open=True)
    withdraw_results(assignment, actor=cast.instructor.user)
    regrade(assignment, lambda run: run.public, redrawn=["*"])
    release_results(assignment, actor=cast.instructor.user, while_open=True)
    assert "from 100 to 0. Regraded" in words(cast.student.get("assignment", assignment.pk))


def test_only_an_instructor_reopens_uploads_after_release(cast, course, assignment, clock):
    clock(assignment.due_at + DAY)
    release_results(assignment, actor=cast.instructor.user)
    place = course.memberships.get(user=cast.student.user)
    due = f"{assignment.due_at + 4 * DAY:%Y-%m-%dT%H:%M}"
    fields = {"extend": "", "extension-due_at": due, "extension-despite_release": "on"}
    assert "An instructor can" in words(cast.ta.post("student", assignment.pk, place.pk, **fields))
    cast.instructor.post("student", assignment.pk, place.pk, **fields)
    assert assignment.extensions.count() == 1


def test_a_corrected_address_keeps_its_override(cast, course, assignment):
    def enrol(email):
        cast.instructor.enrol(course, file=("r.csv", f"Name,Email,Student ID\nAda,{email},7\n"))

    enrol("ada@old.edu")
    user = User.objects.get(email="ada@old.edu")
    override_grade(assignment, user, actor=cast.ta.user, reason="On paper", points=88)
    enrol("ada@new.edu")
    assert (
        b"ada@new.edu,,7,,88" in cast.instructor.get("export", course.pk, "grades.csv").getvalue()
    )


def test_an_address_given_with_a_code_is_not_taken_on_trust(cast, course):
    cast.instructor.post("join-code", course.pk)
    course.refresh_from_db()
    password = dict.fromkeys(["password", "again"], "a long password")
    fields = {"code": course.join_code, "email": "ada@x.edu", "name": "X"} | password
    Client().post(reverse("join-by-code"), fields)
    listed = ("r.csv", "Name,Email,Student ID\nAda,ada@x.edu,7\n")
    preview = cast.instructor.post("people", course.pk, role="student", file=listed)
    assert "joined by code, as “X”" in words(preview)
    other = create_course(actor=cast.instructor.user, name="Next", time_zone="UTC")
    cast.instructor.enrol(other, people="ada@x.edu")
    assert other.memberships.get(user__email="ada@x.edu").standing == "invited"


def test_a_copy_draws_again_only_what_was_drawn(cast, course):
    actor = cast.instructor.user
    drawn = draw_starter_set(course, actor=actor)
    dropped = drop_task(drawn, drawn.listings.filter(public=False)[0].revision, actor=actor)

    def copied():
        copy = copy_course(course, actor=actor, name="Next", first_due=None, draw_again=True)
        return TaskSetVersion.objects.get(task_set__course=copy).listings

    old, new = dropped.listings, copied()
    assert new.count() == old.count() == 19
    assert not Listing.objects.filter(
        pk__in=new.filter(public=False), revision__in=old.values("revision")
    )
    stream = io.BytesIO(zipped(task_files("mine")))
    upload_task_set(course, actor=actor, name="Starter tasks", file_name="t.zip", stream=stream)
    assert copied().get().revision.name == "mine"


def test_no_grade_lands_in_the_wrong_column_or_row():
    canvas = (
        b"Student,ID,SIS User ID,SIS Login ID,Section,Final Score\n"
        b"Points Possible,,,,,(read only)\nAda,5,1,ada,A,50\n"
    )
    titles = {"Part 1.1": 1.0, "Part 1-1": 2.0, "Final score": 9.0}
    filled = fill_in("c.csv", canvas, ADA, [Column(one, 10, {1: titles[one]}) for one in titles])
    assert filled.data.endswith(b"Ada,5,1,ada,A,9,50\r\n")
    assert sum("reads the same" in note for note in filled.notes) == 2
    lab = [Column("Lab", 10, {1: 9.0})]
    filled = fill_in("c.csv", b"Name,Email,ID\nBob,bob@x.edu,1\nAda,ada@x.edu,2\n", ADA, lab)
    assert (filled.data.count(b",9"), filled.only_in_file) == (1, ["Bob"])
    filled = fill_in("c.csv", b"Email,ID\nbob@x.edu,1\nada@x.edu,2\n", ADA, lab)
    assert (b",9" in filled.data, len(filled.only_in_file)) == (False, 2)
    blackboard = b"Username,Availability,Lab [Total Pts: 12.125 Score] |12\nada,Yes,\n"
    assert b'"10.91"' in fill_in("b.csv", blackboard, ADA, lab).data


def test_no_part_of_a_name_starts_a_formula():
    assert next(csv_lines([["Ada;=1+1;", "=2", "-3", "Lee, Ann-Marie"]])) == (
        "Ada;'=1+1;,'=2,-3,\"Lee, Ann-Marie\"\r\n"
    )


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("First,Name,Email\nAnn,Annan,a@x.edu", [("a@x.edu", "Ann Annan")]),
        ('Name,Email\n"Ada Lovelace, PhD",a@x.edu', [("a@x.edu", "Ada Lovelace, PhD")]),
        ("Login,School Email\nada,a@x.edu", [("a@x.edu", "")]),
        ("Email,Status\na@x.edu,Active\nb@x.edu,Withdrawn", [("a@x.edu", "")]),
        ("```csv\nUsername,Email\nada,a@x.edu\n```\n", [("a@x.edu", "")]),
        ('Name,Email\n"Ada,a@x.edu\n"Bo",b@x.edu', "closing quote"),
        ("Name,Email\nAna,peña@x.edu", "not an email address"),
    ],
)
def test_typed_lists(text, wanted):
    if isinstance(wanted, str):
        with pytest.raises(InputError, match=wanted):
            read_roster("r.csv", text.encode())
    else:
        assert [one[:2] for one in read_roster("r.csv", text.encode()).people] == wanted
