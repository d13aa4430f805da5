"""What the tests of backups share: a site caught in the middle of grading, and its copy."""

import io
import json
import os
import tarfile
import zipfile
from pathlib import Path

from tests.support.files import AGENTS, task_files, working_then
from tests.support.site import Instructor, Person, Site, eventually, keys_in

# Made during grading, by the first release with backups. Never make it again: add others.
FIRST = Path(__file__).with_name("backup-format-1.tar.gz")
_QUICK = {"THRICE_LEASE_SECONDS": "3", "THRICE_WORKER_SLOTS": "4"}
_TASKS = task_files("a", public=1) | task_files("b")
_EXPORTS = ("grades.csv", "grades.csv?assignment=1", "submissions.zip")
# Not by id: runs that are planned after the backup get theirs in any order.
_VERDICTS = """
    SELECT grading_id, revision_id, trial, r.state, r.stored_reason, a.outcome FROM grading_run r
    LEFT JOIN grading_attempt a ON a.run_id = r.id AND a.outcome <> 'infra_error' ORDER BY 1, 2, 3
"""


def new_site(folder, **environment):
    """With a storage of its own, if the tests run on one."""
    if url := environment.get("STORAGE_URL", os.environ.get("STORAGE_URL")):
        environment["STORAGE_URL"] = url.replace("?", f"/{os.urandom(8).hex()}?")
    return Site(folder, **_QUICK | environment)


def succeeds(done):
    assert done.returncode == 0, done.stderr
    return done


def assert_refused(done, words):
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def restored(folder, backup, **environment):
    site = new_site(folder, **environment)
    if "DATABASE_URL" in site.environment:
        site.environment |= keys_in(backup)
    succeeds(site.thrice("restore", backup))
    return site


def members(backup):
    with tarfile.open(backup) as tar:
        return {one.name: tar.extractfile(one).read() for one in tar}


def repacked(path, changes):
    """The first backup, with some members changed, or left out for None."""
    with tarfile.open(path, "w:gz") as tar:
        for name, content in (members(FIRST) | changes).items():
            if content is not None:
                (header := tarfile.TarInfo(name)).size = len(content)
                tar.addfile(header, io.BytesIO(content))
    return path


def contents(backup):
    """All but its time, with JSON parsed, since PostgreSQL lays documents out in its own way."""

    def parsed(value):
        is_document = isinstance(value, str) and value.startswith(("{", "["))
        return [json.loads(value)] if is_document else value

    return {
        name: [list(map(parsed, json.loads(line))) for line in content.splitlines()]
        if name.startswith("rows/")
        else content
        for name, content in members(backup).items()
        if name != "manifest.json"
    }


def rows(backup, table):
    columns, *found = contents(backup)[f"rows/{table}/0"]
    return [dict(zip(columns, row, strict=True)) for row in found]


def back_up_while_grading(site, backup):
    """Returns the instructor's session. The worker is frozen, so its runs stay under way."""
    staff = Instructor(site)
    staff.publish(_TASKS, trials=2)
    sources = [AGENTS["never_saves"], working_then("import time; time.sleep(0.7)")]
    for student, source in zip(site.students(2), sources, strict=True):
        student.submit({"agent.py": source})
    worker = site.child("celery")

    def caught():
        worker.suspend()
        states = {state for (state,) in site.query("SELECT state FROM grading_run")}
        return {"running", "done"} <= states or worker.resume()

    eventually(caught)
    try:
        succeeds(site.thrice("backup", backup))
    finally:
        worker.resume()
    assert {"running", "done"} <= {run["state"] for run in rows(backup, "grading_run")}
    return staff.session


def final_results(site, session):
    eventually(lambda: site.query("SELECT COUNT(points) FROM grading_grade") == [(2,)])
    assert site.query("SELECT points FROM grading_grade ORDER BY 1") == [(0,), (100,)]
    staff = Person(site, session)
    *grades, uploads = (staff.get(f"/courses/1/export/{name}").content for name in _EXPORTS)
    with zipfile.ZipFile(io.BytesIO(uploads)) as bundle:
        return site.query(_VERDICTS), grades, list(map(bundle.read, bundle.namelist()))
