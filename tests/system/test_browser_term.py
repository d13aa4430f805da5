"""A term in Chromium, from the first roster to the export and the next term's copy."""

import csv
import io
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.support.browser import click, enrol, fill, join, link_for, new_course, see
from tests.support.files import AGENTS, CHECK, task_files, zipped
from tests.support.site import Site

CANVAS = "canvas.csv", (Path(__file__).parents[1] / "site/samples/lms/canvas.csv").read_bytes()
# Its check wants the last line's end too, which the goal never asked for and the agent drops.
STRICT = CHECK.replace('"timeout=30" in text.split()', 'text.endswith("30\\n")')
TASKS = (
    task_files("open", public=1) | task_files("fair") | task_files("strict", {"check.py": STRICT})
)
AGENT = (
    "agent.py",
    AGENTS["no_sdk"].replace("write_text(text)", "write_text(text.strip())").encode(),
)


def in_days(days):
    return f"{datetime.now(ZoneInfo('America/New_York')) + timedelta(days=days):%Y-%m-%dT%H:%M}"


def go(page, *steps):
    for step in steps:
        click(page, step)


def hand_in(page):
    go(page, "Thrice", "First agent")
    fill(page, "Upload agent", agent=AGENT)
    see(page, "1 of 1 task passed all 3 runs", "term-submission")


def expect_grades(page, *grades):
    for name, grade in zip(("Ana", "Zoë", "Siobhán", "Tomás"), grades, strict=True):
        expect(page.get_by_role("row", name=name).get_by_role("cell").nth(1)).to_have_text(grade)


def downloaded(page, link):
    with page.expect_download() as download:
        click(page, link)
    return list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def test_a_term(tmp_path, new_page):
    with Site(tmp_path) as site:
        staff = new_course(site, new_page())
        click(staff, "Settings")
        fill(staff, "Save settings", slip_days="1")
        see(staff, "The settings are saved", "settings")
        click(staff, "People")
        enrol(staff, file=CANVAS, domain="example.edu")
        click(staff, "Make a join code")
        see(staff, "4 have yet to join", "term-people")
        on_time, late, extended = (
            join(new_page(), link_for(staff, f"{login}@example.edu"), login)
            for login in ("apena", "zmuller", "soneil")
        )

        click(staff, "Task sets")
        fill(staff, "Upload task set", name="Tasks", archive=("tasks.zip", zipped(TASKS)))
        click(staff, "New assignment")
        staff.get_by_text("Opening and late work").click()
        staff.get_by_text("Attempts and teams").click()
        see(staff, "Attempts in all", "term-new-assignment")
        dates = {"due_at": in_days(1), "cutoff_at": in_days(2)}
        fill(staff, "Publish", title="First agent", late_penalty="10", total_limit="5", **dates)
        see(staff, "Published:", "term-published")
        hand_in(on_time)

        site.backdate_uploads(3)
        click(staff, "Edit")
        staff.get_by_text("Opening and late work").click()
        fill(staff, "Save", due_at=in_days(-1.5))
        go(staff, "Gradebook", "Siobhán O’Neil")  # noqa: RUF001
        fill(staff, "Save extension", **{"extension-due_at": in_days(1)})
        see(staff, "The deadline is saved", "student")
        click(late, "Thrice")
        see(late, "5 attempts left", "term-home")
        click(late, "First agent")
        see(late, "An upload now is 2 days late", "assignment-late")
        hand_in(late)
        hand_in(extended)
        click(staff, "Gradebook")
        expect_grades(staff, "50.00", "45.00", "50.00", "missing")
        click(staff, "Heat map")
        see(staff, "0/3", "heat-map")

        go(staff, "Task sets", "Tasks, version 1", "strict")
        see(staff, "reference/settings.txt", "task")
        fill(staff, "Save as a new version", **{"text:check.py": CHECK})
        click(staff, "What changed")
        see(staff, "strict: changed", "task-set-changes")
        staff.go_back()
        click(staff, "Regrade it on this version")
        see(staff, "Also run again", "regrades")
        fill(staff, "Run and preview", reason="A check was too strict.")
        see(staff, "3 gain, 0 lose", "regrade")
        go(staff, "Apply", "Gradebook")
        expect_grades(staff, "100.00", "90.00", "100.00", "missing")
        see(staff, "2 days late", "term-gradebook")

        staff.get_by_label("Release although").check()
        click(staff, "Release results")
        go(late, "Building Agents")
        see(late, "90 of 100", "term-course")
        click(late, "First agent")
        see(late, "It was 2 days late, and used 1 slip day. That took 10% off", "term-result")

        click(staff, "Grades")
        see(staff, "90 of 100", "grades")
        click(staff, "Export")
        assert [row[5] for row in downloaded(staff, "Grades as CSV")[1:]] == [
            "100",
            "100",
            "missing",
            "90",
        ]
        fill(staff, "Fill in the grades", file=CANVAS)
        see(staff, "4 students matched", "export")
        assert [row[5] for row in downloaded(staff, "Download the filled file")[3:7]] == [
            "100",
            "90",
            "100",
            "",
        ]

        go(staff, "Settings", "Copy this course")
        see(staff, "First agent is first", "copy")
        fill(staff, "Copy course", name="Next term", first_due="2099-09-01")
        see(staff, "1 Sep 2099", "copied")
        click(staff, "View as a student")
        see(staff, "There are none yet", "view-as-student")
        assert "Traceback" not in site.output
