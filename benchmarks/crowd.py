"""A large course, in an empty embedded site: a few students' records, copied many times over."""

import io
import random
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from benchmarks.workload import TRIALS, task_files
from courses.assignments.actions import draft_assignment
from courses.models import Assignment, Course, Membership, User
from courses.rosters.actions import create_course
from courses.tasksets.actions import upload_task_set
from courses.teams.models import Team, TeamMember
from grading.models import Abstract, Case, Filing, Grade, Grading, Proof, Run, Score, Submission
from grading.publishing.actions import conclude_publishing, publish_assignment
from grading.queue import leases
from grading.results.work import Runs
from grading.submissions.actions import submit
from tests.support.files import WORKING, zipped
from tests.support.records import leaving, transcript

ORIGINALS, ASSIGNMENTS = 20, 10
_APART = 100_000  # between an original's id and its copy's
_COPIED = (
    *(User, Membership, Team, TeamMember, Grading, Abstract, Score, Submission, Grade, Run),
    *(Submission.members.through, Case, Filing),
)


@transaction.atomic
def seed(tasks: int) -> tuple[Course, User]:
    chance = random.Random(0)
    teacher = User.objects.create(email="teacher@example.edu", name="Sample Teacher")
    course = create_course(actor=teacher, name="Agents", time_zone="Europe/Berlin")
    stream = io.BytesIO(zipped(task_files(tasks)))
    version = upload_task_set(course, actor=teacher, name="T", file_name="t.zip", stream=stream)
    students = [
        User.objects.create(email=f"s{at}@example.edu", name=f"Sample {at}")
        for at in range(ORIGINALS)
    ]
    for at, user in enumerate(students):
        course.memberships.create(
            user=user, role="student", standing="active", sections=[f"S{at % 8}"]
        )
    said = transcript(*[("read", {"path": "settings.txt"}, "timeout=10")] * 4)
    left = ["timeout=30", "timeout=31", "timeout=10\n# 30", 'timeout="30"']
    records = [leaving({"settings.txt": f"name=demo\n{one}\n"}, said) for one in left]
    for number in range(ASSIGNMENTS):
        terms = {"task_set_version": version, "trials": TRIALS, "with_probes": False}
        due_at = timezone.now() + timedelta(days=1 + number)
        assignment = draft_assignment(
            course, actor=teacher, title=f"HW{number}", due_at=due_at, **terms
        )
        publish_assignment(assignment, actor=teacher)
        Proof.objects.update(state="done")
        conclude_publishing(assignment)
        for user in students:
            stream = io.BytesIO(f"{WORKING}# {user.pk}".encode())
            submit(assignment, actor=user, file_name="agent.py", stream=stream)
    while runs := leases.claim(Run.objects.select_related("grading", "revision"), 5000):
        for run in runs:
            passes = chance.random() < 0.5 + run.team_id % ORIGINALS / 40
            Runs().save(run, records[0] if passes else chance.choice(records[1:]))
        Runs().settle(runs)
    return course, teacher


def grow(students: int) -> None:
    """Copies share their originals' attempts and files, which no list page reads."""
    have = Membership.objects.students().count() // ORIGINALS
    shared = "SELECT id FROM grading_case WHERE grading_id IS NULL"
    with connection.constraint_checks_disabled(), transaction.atomic():
        cursor = connection.cursor()
        cursor.execute("CREATE TEMP TABLE copies (n)")
        cursor.executemany(
            "INSERT INTO copies VALUES (%s)", [[n] for n in range(have, students // ORIGINALS)]
        )
        for model in _COPIED:
            values = {}
            for field in model._meta.concrete_fields:
                value = name = f't."{field.column}"'
                if field.related_model is Case:
                    value = f"{name} + n * {_APART} * ({name} NOT IN ({shared}))"
                elif field.primary_key or field.related_model in _COPIED:
                    value = f"{name} + n * {_APART}"
                elif field.unique:
                    is_uuid = field.get_internal_type() == "UUIDField"
                    value = "lower(hex(randomblob(16)))" if is_uuid else f"n || '-' || {name}"
                values[f'"{field.column}"'] = value
            only = {User: "t.id > 1", Membership: "t.id > 1", Case: "grading_id"}.get(model, "1")
            table, key = model._meta.db_table, model._meta.pk.column
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(values)}) SELECT {', '.join(values.values())} "
                f"FROM copies CROSS JOIN {table} t WHERE t.{key} < {_APART} AND {only}"
            )
        cursor.execute("DROP TABLE copies")
    assert Grade.objects.count() == students * Assignment.objects.count()
