"""A real site: `thrice` with its web server and Celery worker, on a folder of its own."""

import contextlib
import os
import re
import shlex
import signal
import sqlite3
import subprocess
import sys
import time
import uuid
import zlib
from pathlib import Path

import httpx
import psutil
import psycopg

from agentcore.runs.records import RunRecord
from tests.support.files import zipped
from tests.support.pages import words
from tests.support.provider import KEY

THRICE = Path(sys.executable).with_name("thrice")
PASSWORD = "plenty long enough"


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return result


def keys_in(backup):
    """By the command that `thrice restore` gives an administrator."""
    lines = subprocess.check_output(["tar", "-xzOf", backup, "keys.env"], text=True)
    return dict(line.split("=", 1) for line in shlex.split(lines))


class Site:
    def __init__(self, folder, command=(THRICE, "serve"), **environment):
        folder.mkdir(exist_ok=True)
        self.folder, self.data = folder, folder / "data"
        self._command = [*map(str, command), "--port", "0"]
        self.environment = os.environ | {"THRICE_DATA": str(self.data), **environment}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        if "DATABASE_URL" not in environment and (server := os.environ.get("DATABASE_URL")):
            name = f"site_{uuid.uuid4().hex}"
            with psycopg.connect(server, autocommit=True) as database:
                database.execute(f"CREATE DATABASE {name}")
            self.environment["DATABASE_URL"] = f"{server.rpartition('/')[0]}/{name}"

    def __enter__(self):
        self._log = self.folder / "output.txt"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                self._command,
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            self.url = self.printed(r"(http://127\.0\.0\.1:\d+)/")
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def output(self):
        return self._log.read_text()

    def printed(self, pattern):
        def find():
            assert self.process.poll() is None, self.output
            return re.search(pattern, self.output)

        return eventually(find)[1]

    def kill(self):
        """The site's process group is its own, and holds the web server and the worker."""
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def thrice(self, *arguments, **environment):
        """Another command on this site, whether or not it is running."""
        command, environment = [THRICE, *map(str, arguments)], self.environment | environment
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    def child(self, word):
        children = psutil.Process(self.process.pid).children()
        return next(one for one in children if word in one.cmdline())

    def students(self, number):
        """Signed in to the first course, without the time that hashing passwords would take."""
        command = [sys.executable, "-c", _ENROL, str(number)]
        sessions = subprocess.check_output(command, env=self.environment, text=True).split()
        return [Person(self, session) for session in sessions]

    def query(self, sql, *values):
        if url := self.environment.get("DATABASE_URL"):
            database, sql = psycopg.connect(url), sql.replace("?", "%s")
        else:
            database = sqlite3.connect(self.data / "database" / "thrice.sqlite3", timeout=60)
        with contextlib.closing(database), database:
            cursor = database.execute(sql, values)
            return cursor.description and cursor.fetchall()

    def backdate_uploads(self, days):
        """The site's clock is the real one, so it is the uploads that move."""
        earlier = f"datetime(uploaded_at, '-{days} days')"
        if self.environment.get("DATABASE_URL"):
            earlier = f"uploaded_at - interval '{days} days'"
        self.query(f"UPDATE grading_submission SET uploaded_at = {earlier}")

    def records(self, receipt):
        rows = self.query(
            "SELECT packed_record FROM grading_attempt a JOIN grading_run r ON r.id = a.run_id "
            "JOIN grading_submission s ON s.grading_id = r.grading_id WHERE s.receipt = ?",
            receipt.replace("-", ""),
        )
        return [RunRecord.model_validate_json(zlib.decompress(packed)) for (packed,) in rows]


_ENROL = """
import django, os, sys
os.environ["DJANGO_SETTINGS_MODULE"] = "grading.site.settings"
django.setup()
from django.db import transaction
from django.test import Client
from courses.models import User
with transaction.atomic():
    for _ in range(int(sys.argv[1])):
        user = User.objects.create(email=f"{os.urandom(6).hex()}@example.edu")
        user.memberships.create(course_id=1, role="student", standing="active")
        (client := Client()).force_login(user)
        print(client.cookies["sessionid"].value)
"""


class Person:
    def __init__(self, site, session=None):
        cookies = httpx.Cookies()
        for name, value in {"sessionid": session, "csrftoken": "x" * 32}.items() if session else ():
            cookies.set(name, value, "127.0.0.1")
        self._client = httpx.Client(
            base_url=site.url, follow_redirects=True, timeout=120, verify=False, cookies=cookies
        )

    def get(self, path):
        return self._client.get(path).raise_for_status()

    @property
    def session(self):
        return self._client.cookies["sessionid"]

    def post(self, path, files=None, **fields):
        fields["csrfmiddlewaretoken"] = self._client.cookies["csrftoken"]
        return self._client.post(path, data=fields, files=files).raise_for_status()

    def submit(self, files):
        response = self.post("/assignments/1/", {"agent": ("agent.zip", zipped(files))})
        return re.fullmatch(r"/submissions/(.+)/", response.url.path)[1]


class Instructor(Person):
    """The first administrator, who sets a course up over HTTP and may upload to it."""

    def __init__(self, site):
        super().__init__(site)
        link = site.printed(r"(/welcome/\S+)\n")
        self.get(link)
        self.post(link, email="a@example.edu", name="A", password=PASSWORD, again=PASSWORD)
        self.post("/courses/new/", name="Agents", time_zone="UTC")

    def add_model(self, provider):
        self.post("/private-addresses/", url=provider.url)
        fields = {"model": "m", "key": KEY, "dialect": "chat", "concurrency": 32}
        self.post("/courses/1/models/new/", base_url=provider.url, **fields)
        self.post("/courses/1/models/", tokens=10**9)

    def publish(self, tasks, **fields):
        self.post("/courses/1/task-sets/", {"archive": ("t.zip", zipped(tasks))}, name="Tasks")
        form = {"title": "Homework", "due_at": "2099-01-01T00:00", "points": 100, "trials": 1}
        self.post("/courses/1/assignments/new/", task_set_version=1, **form | fields)
        self.post("/assignments/1/publish/")
        eventually(lambda: "Proving tasks" not in self.get("/assignments/1/publishing/").text)
        assert "Published:" in (page := words(self.get("/assignments/1/publishing/"))), page
