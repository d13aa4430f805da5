"""`thrice login`, `push`, `submit` and `status`, and Schemathesis, against one real site."""

import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.files import WORKING, task_files, working_then, write
from tests.support.site import THRICE, Instructor, Site

COURSE = {
    **task_files("task-sets/Basics/open", public="true"),
    **task_files("task-sets/Basics/concealed"),
    "assignments/one/assignment.yaml": "title: One\ndue: 2099-01-01 12:00\ntask_set: Basics\n",
    ".env": "KEY=stays-at-home",
}


class Terminal:
    def __init__(self, site, person, name):
        self.folder = write(site.folder / name, {"agent/agent.py": WORKING, "agent/.env": "A=b"})
        self.token = re.search(r"thrice_\w{48}", person.post("/account/", name="Tests").text)[0]
        assert "Signed in" in self("login", f"{site.url}/courses/1/", typed=self.token).stdout

    def __call__(self, *arguments, typed="", **variables):
        environment = os.environ | {"XDG_CONFIG_HOME": str(self.folder), **variables}
        options = {"cwd": self.folder, "env": environment, "capture_output": True, "text": True}
        return subprocess.run([THRICE, *arguments], input=typed, **options)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        site.staff = Terminal(site, Instructor(site), "staff")
        site.student = Terminal(site, site.students(1)[0], "student")
        write(site.staff.folder / "course", COURSE)
        assert "One is published." in site.staff("push", "1", "course").stdout
        site.submitted = site.student("submit", f"{site.url}/assignments/1/", "agent", "--wait")
        yield site


def test_submit_shows_progress_and_then_the_public_report(site):
    done, thrice = site.submitted, site.student
    assert done.returncode == 0
    assert re.search(r"(?s)\.env.*0 of \d+ runs finished", done.stderr)
    assert "Submission 1 is stored" in done.stdout
    assert "Public tasks: 1 of 1 task passed all 3 runs" in done.stdout
    assert re.search(r"Loop probes: \d+ of \d+ passed", done.stdout)
    assert "concealed" not in done.stdout

    write(thrice.folder, {"flawed.py": working_then("open('settings.txt', 'w')")})
    assert json.loads(thrice("submit", "1", "flawed.py", "--json").stdout)["number"] == 2
    assert "open, trials 1, 2, 3: fail" in thrice("status", "1", "--wait").stdout
    assert "1  One: due Thu 01 Jan 2099, 12:00 +0000; open; handed in" in thrice("status").stdout


def test_mistakes_are_bad_input(site):
    thrice = site.student
    assert stat.S_IMODE((thrice.folder / "thrice/login.json").stat().st_mode) == 0o600
    for done, problem in (
        (thrice("login", site.url, typed="thrice_wrong"), "wrong or revoked"),
        (thrice("login", "http://thrice.example.edu", typed=thrice.token), "https://"),
        (thrice("status", THRICE_SITE=site.url), "together"),
        (thrice("submit", "7", "agent"), "no such thing"),
        (thrice("push", "1", site.staff.folder / "course"), "instructors"),
    ):
        assert (done.returncode, problem in done.stderr) == (2, True), done.stderr


def test_a_push_of_unsound_tasks_fails_with_their_problems(site):
    unsound = task_files("task-sets/Weak/easy", {"check.py": "pass"})
    unsound["assignments/two/assignment.yaml"] = "title: Two\ndue: 2099-01-01 12:00\ntask_set: Weak"
    folder = write(site.staff.folder / "weak", unsound)
    assert "Drafted: Two" in site.staff("push", "1", folder, "--dry-run").stdout
    assert site.query("SELECT title FROM courses_assignment") == [("One",)]
    done = site.staff("push", "1", folder, "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout)["unsound"]["Two"][0].startswith("easy: ")


def test_schemathesis_finds_no_server_error(site):
    ((receipt, key),) = site.query(
        "SELECT receipt, key FROM grading_submission s JOIN grading_run r "
        "ON r.grading_id = s.grading_id ORDER BY r.id LIMIT 1"
    )
    real = {"course_id": 1, "assignment_id": 1, "membership_id": 2, "name": "grades.xlsx"}
    real |= {"receipt": str(receipt), "run_key": str(key)}
    lines = (f'"path.{name}" = {json.dumps(value)}' for name, value in real.items())
    for name, text in {"made-up": "", "real": "\n".join(["[parameters]", *lines])}.items():
        (settings := site.folder / f"{name}.toml").write_text(text)
        command = [Path(sys.executable).with_name("schemathesis"), "--config-file", settings, "run"]
        command += [f"{site.url}/api/v1/openapi.json", "--generation-deterministic", "-n", "12"]
        command += [
            "-H",
            f"Authorization: Bearer {site.staff.token}",
            "--phases",
            "coverage,fuzzing",
        ]
        checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
        done = subprocess.run(
            [*command, "--checks", checks], cwd=site.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-6000:]
        assert re.search(r"Tested: 16\b", done.stdout), done.stdout
    assert site.query("SELECT id FROM grading_override")
    assert "Traceback" not in site.output
