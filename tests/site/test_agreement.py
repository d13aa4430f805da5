"""Over seeded policies and time zones, every page and export gives the grade worked out by hand."""

import base64
import csv
import io
import random
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from django.urls import reverse

from agentcore.errors import InputError
from grading.grades.actions import edit_course, grant_extension, override_grade
from tests.support.files import WORKING, task_files
from tests.support.pages import row_of, words

# Each with a day just before its clocks change.
ZONES = {
    "America/New_York": (2097, 3, 9),
    "Europe/Berlin": (2097, 10, 26),
    "Australia/Lord_Howe": (2097, 4, 6),
    "America/Santiago": (2097, 9, 7),
    "Asia/Kathmandu": (2097, 1, 1),
}
TRIALS = 4


def by_hand(policies, history, slip_days):
    """One student's grade in each assignment. Times here are the local clock's, with no zone."""
    for policy, (extension, uploads, override) in zip(policies, history, strict=True):
        due = policy["due"] + timedelta(days=extension)
        kept = []
        for at, passes, confirmed in uploads:
            days = next(n for n in range(99) if at <= due + timedelta(days=n))
            if confirmed or not kept or days <= kept[-1][0]:
                kept.append((days, passes))
        slip = 0
        if kept and policy["takes_slip_days"] and policy["late_penalty"] and override != "excused":
            slip_days -= (slip := min(kept[-1][0], slip_days))
        points = [
            None
            if passes is None
            else round(passes / TRIALS * policy["points"], 2)
            * (1 - min(max(days - slip, 0) * policy["late_penalty"], 100) / 100)
            for days, passes in (kept if policy["counts"] == "best" else kept[-1:])
        ]
        if override is not None:
            yield override
        else:
            yield "missing" if not points else "queued" if None in points else round(max(points), 2)


def value(text):
    return float(text) if re.fullmatch(r"[\d.]+", str(text)) else text


@pytest.mark.parametrize("seed", range(10))
def test_everything_agrees(seed, cast, course, publish, submit, finish, clock, students):
    chance, staff = random.Random(seed), cast.instructor
    zone, day = list(ZONES.items())[seed % len(ZONES)]
    edit_course(course, actor=staff.user, time_zone=zone, slip_days=chance.choice([0, 1, 3]))

    def moment(local):
        return local.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)

    policies, assignments = [], []
    for number in range(3):
        policy = {
            "points": chance.choice([10, 33, 100]),
            "late_penalty": chance.choice([0, 7.5, 40]),
            "takes_slip_days": chance.random() < 0.8,
            "counts": chance.choice(["latest", "pick", "best"]),
        }
        due = datetime(*day, 14 + number, 59, 59)
        cutoff = moment(due + timedelta(days=chance.choice([0, 3, 3])))
        dates = {"due_at": moment(due), "cutoff_at": cutoff, "title": f"HW{number}"}
        assignments.append(publish(task_files(), trials=TRIALS, **policy | dates))
        policies.append(policy | {"due": due})

    people = students(*(f"person{letter}" for letter in "abcd"))
    histories = {person: [] for person in people}
    unfinished = []
    for person in people:
        for policy, assignment in zip(policies, assignments, strict=True):
            extension, uploads = chance.choice([0, 0, 1]), []
            due = policy["due"] + timedelta(days=extension)
            if extension:
                grant_extension(assignment, person.user, moment(due), actor=staff.user)
            # Within half an hour of the end of a day, where a clock change decides it.
            near = [timedelta(days=d, minutes=m) for d in range(4) for m in (-20, 20)]
            times = sorted(due + offset for offset in chance.sample(near, chance.randrange(4)))
            for at in times:
                clock(moment(at))
                passes, confirmed = chance.randrange(TRIALS + 1), chance.random() < 0.5
                if at == times[-1] and chance.random() < 0.2:
                    unfinished.append((at, assignment, person, confirmed, uploads))
                    continue
                with suppress(InputError):
                    submit(assignment, f"{WORKING}# {at}", person, confirmed=confirmed)
                    finish(lambda run, passes=passes: run.trial <= passes)
                    uploads.append((at, passes, confirmed))
            override = chance.choice([None] * 6 + ["excused", 4.25])
            if override:
                how = {"excused": True} if override == "excused" else {"points": override}
                override_grade(assignment, person.user, actor=staff.user, reason="Why", **how)
            histories[person].append((extension, uploads, override))
    for at, assignment, person, confirmed, uploads in unfinished:
        clock(moment(at))
        with suppress(InputError):
            submit(assignment, f"{WORKING}# {at}", person, confirmed=confirmed)
            uploads.append((at, None, confirmed))

    clock(moment(datetime(*day) + timedelta(days=9)))
    for person in (staff, *people):
        person.client.force_login(person.user)
    for assignment in assignments:
        staff.post("release", assignment.pk)
    wanted = {one: list(by_hand(policies, histories[one], course.slip_days)) for one in people}

    def table(name, assignment=""):
        url = reverse("export", args=[course.pk, name])
        data = staff.client.get(url, {"assignment": assignment}).getvalue()
        if name.endswith("xlsx"):
            return {row[1]: row for row in openpyxl.load_workbook(io.BytesIO(data)).active.values}
        return {row[1]: row for row in csv.reader(io.StringIO(data.decode("utf-8-sig")))}

    lms = "Email address,ID number\n" + "".join(f"{one.user.email},\n" for one in people)
    page = staff.post("exports", course.pk, file=("moodle.csv", lms))
    filled = list(csv.reader(io.StringIO(base64.b64decode(page.context["data"]).decode())))[1:]
    whole = staff.get("course-gradebook", course.pk)
    tables = [table("grades.csv"), table("grades.xlsx")]
    for person, row in zip(people, filled, strict=True):
        grades, name = wanted[person], person.user.name
        assert [
            value(cell.rstrip("*")) for cell in row_of(whole, name).replace(" *", "").split()[-3:]
        ] == grades
        assert list(map(value, row[2:])) == [
            one if isinstance(one, float) else "-" for one in grades
        ]
        total = (
            "unfinished"
            if "queued" in grades
            else sum(one for one in grades if isinstance(one, float))
        )
        for one in tables:
            assert list(map(value, one[person.user.email][5:9])) == pytest.approx([*grades, total])
    for at, assignment in enumerate(assignments):
        book = staff.get("gradebook", assignment.pk)
        tables = [table(name, assignment.pk) for name in ("grades.csv", "grades.xlsx")]
        for person in people:
            grade = wanted[person][at]
            assert [value(one[person.user.email][5]) for one in tables] == [grade] * 2
            own = words(person.get("assignment", assignment.pk))
            earned = re.search(r"You earned ([\d.]+) of", own)
            listed = row_of(person.get("course", course.pk), assignment.title)
            if isinstance(grade, float):
                assert f" {grade:.2f}" in row_of(book, person.user.name)
                assert float(earned[1]) == grade
                assert f" {grade:g} of " in listed
            else:
                assert grade in row_of(book, person.user.name)
                assert not earned
                assert listed.endswith(grade)
