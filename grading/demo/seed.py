"""Fills an empty site. Nothing is computed here: a worker proves tasks and grades uploads."""

import io
import secrets
import time
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from agentcore import archives, examples
from agentcore.errors import InfraError, InputError
from agentcore.examples.suites import sample_suites
from courses.accounts.models import User
from courses.assignments.actions import draft_assignment, release_results
from courses.assignments.models import Assignment, State
from courses.rosters.actions import add_people, create_course
from courses.rosters.models import Course, Role, Standing
from courses.tasksets.actions import upload_task_set
from grading.demo import cast
from grading.grades.actions import edit_assignment
from grading.publishing.actions import publish_assignment
from grading.submissions.actions import submit
from grading.submissions.models import Submission

_INSTRUCTIONS = """\
Write a minimal agent with four parts: a **model client**, **file tools** (list, read, edit),
a **history** and a capped **loop**.

- It starts in the task's folder, with the goal as its last argument, and exits 0 when it is done.
- `OPENAI_BASE_URL`, `OPENAI_API_KEY`, `MODEL` and `STEP_CAP` are set for it.

Begin with the starter kit. For whole agents to try, working and flawed, run
 `python -m agentcore.examples my-examples`.
"""
_SUITE_INSTRUCTIONS = """\
Write an eval suite for a file-editing agent: **at least eight tasks, three runs each**. Include
tasks that the agent should decline. Hand in your run log too, with a cause for each failure.

A good check fails a wrong result and accepts any right one. For whole suites to try, strong and
weak, run `python -m agentcore.examples my-examples`.
"""


def seed_demo() -> str:
    """Picks up where an interrupted start left off. Returns the sample people's new password."""
    if User.objects.exists() and not User.objects.filter(email=cast.INSTRUCTOR.email).exists():
        raise InputError("THRICE_DATA holds a real site. Give the demo a folder of its own.")
    course = Course.objects.order_by("pk").first() or _create_course()
    sample = User.objects.filter(email__in=[person.email for person in cast.PEOPLE])
    password = secrets.token_urlsafe(9)
    sample.update(password=make_password(password))
    if not Submission.objects.exists():
        first, second, third = course.assignments.order_by("pk")[:3]
        instructor = sample.get(email=cast.INSTRUCTOR.email)
        _publish([first, second, third], instructor)
        _hand_in(first, second, third, instructor)
    return password


@transaction.atomic
def _create_course() -> Course:
    instructor = User.objects.create(
        email=cast.INSTRUCTOR.email, name=cast.INSTRUCTOR.name, is_instructor=True
    )
    course = create_course(
        actor=instructor, name="Building Agents (sample course)", time_zone="UTC"
    )
    add_people(course, [cast.TA], Role.TA, actor=instructor)
    add_people(course, cast.STUDENTS, Role.STUDENT, actor=instructor)
    course.memberships.update(standing=Standing.ACTIVE)
    version = upload_task_set(
        course,
        actor=instructor,
        name="Starter tasks",
        file_name="starter.zip",
        stream=io.BytesIO(examples.starter_zip()),
    )
    due_at = timezone.now().replace(hour=23, minute=59, second=0, microsecond=0) + timedelta(
        days=60
    )
    of_agents = {"instructions": _INSTRUCTIONS, "task_set_version": version}
    for title, fields in {
        "Homework 1: a minimal agent": of_agents,
        "Homework 2: fix your agent": of_agents,
        "Homework 3: an eval suite": {"instructions": _SUITE_INSTRUCTIONS, "wants_suite": True},
    }.items():
        draft_assignment(course, actor=instructor, title=title, due_at=due_at, **fields)
    return course


def _publish(assignments: list[Assignment], instructor: User) -> None:
    for assignment in assignments:
        publish_assignment(assignment, actor=instructor)
    for assignment in assignments:
        while assignment.state == State.PROVING:
            time.sleep(0.2)
            assignment.refresh_from_db()
        if not assignment.is_published:
            raise InfraError("The starter tasks are not sound on this host. Run `thrice doctor`.")


@transaction.atomic
def _hand_in(first: Assignment, second: Assignment, third: Assignment, instructor: User) -> None:
    def upload(assignment: Assignment, email: str, source: str) -> None:
        student, stream = User.objects.get(email=email), io.BytesIO(source.encode())
        submit(assignment, actor=student, file_name="agent.py", stream=stream)

    for student, (name, suite) in zip(cast.STUDENTS[1:], sample_suites().items(), strict=False):
        sender, stream = User.objects.get(email=student.email), io.BytesIO(archives.pack(suite))
        submit(third, actor=sender, file_name=f"{name}.zip", stream=stream)
    agents = cast.agents()
    for student, source in zip(cast.STUDENTS, agents, strict=True):
        upload(first, student.email, source)
    edit_assignment(first, actor=instructor, due_at=timezone.now())
    release_results(first, actor=instructor)
    # The first student has yet to hand this one in, so that a visitor can.
    for student, source in zip(cast.STUDENTS[-4:], agents, strict=False):
        upload(second, student.email, source)
