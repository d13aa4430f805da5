"""A course with a fixed cast. Pages are fetched over Django's client; work runs in the sandbox."""

import io
import itertools
import threading
from datetime import UTC, timedelta
from functools import cached_property
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from agentcore.gateway.conversation import Message
from agentcore.gateway.transcript import Call, Transcript
from agentcore.outcomes import Verdict
from agentcore.runs.records import RunRecord
from courses.accounts.tokens import issue_token
from courses.assignments.actions import draft_assignment
from courses.budgets.actions import set_course_budget
from courses.materials.actions import MaterialRole, add_material
from courses.models import User
from courses.providers.actions import add_provider, allow_address
from courses.rosters.actions import create_course
from courses.tasksets.actions import upload_task_set
from grading.models import Grade, Grading, Judgement, Letter, ModelTest, Proof, Run
from grading.publishing.actions import publish_assignment
from grading.queue import leases
from grading.queue.dispatcher import Dispatcher
from grading.results.work import Runs
from grading.rubrics.actions import change_rubric
from grading.submissions import actions as submissions
from tests.support.files import WORKING, encoded, task_files, zipped
from tests.support.launching import launch
from tests.support.lms import TEACHER, Lms
from tests.support.provider import KEY

ROLES = {"instructor": "instructor", "ta": "ta", "student": "student", "classmate": "student"}
REAL_NOW = timezone.now
TASKS = task_files("open-task", public="true") | task_files("secret-task")


class Person:
    def __init__(self, name, **fields):
        self.user = User(email=f"{name}@example.edu", name=name.title(), **fields)
        self.user.set_password("a long password")
        self.user.save()
        self.client = Client()
        self.client.force_login(self.user)

    def get(self, page, *arguments):
        return self.client.get(reverse(page, args=arguments))

    @cached_property
    def api(self):
        """A client with a token and no session."""
        token = issue_token(actor=self.user, name="Tests")
        return Client(headers={"Authorization": f"Bearer {token}"})

    def call(self, method, operation, *arguments, **fields):
        url = reverse(f"api:{operation}", args=arguments)
        if "file" in fields:
            return self.api.post(url, fields | {"file": SimpleUploadedFile(*fields["file"])})
        body = {} if method == "get" else {"content_type": "application/json"}
        return getattr(self.api, method)(url, fields, **body)

    def enrol(self, course, **fields):
        """Previews an import, and confirms it."""
        page = self.post("people", course.pk, **{"role": "student"} | fields)
        if "plan" not in page.context:
            return page
        confirmed = {"shown": page.context["plan"].fingerprint}
        confirmed |= {"drop": "on"} if 'name="drop"' in page.text else {}
        return self.client.post(page.request["PATH_INFO"], confirmed, follow=True)

    def post(self, page, *arguments, **fields):
        files = {
            k: SimpleUploadedFile(v[0], encoded(v[1]))
            for k, v in fields.items()
            if type(v) is tuple
        }
        return self.client.post(reverse(page, args=arguments), fields | files, follow=True)


@pytest.fixture
def cast(db):
    cache.clear()
    cast = SimpleNamespace(**{name: Person(name) for name in (*ROLES, "outsider")})
    cast.administrator = Person("administrator", is_administrator=True)
    return cast


@pytest.fixture
def course(cast):
    course = create_course(actor=cast.instructor.user, name="Agents", time_zone="Europe/Berlin")
    for name, role in list(ROLES.items())[1:]:
        course.memberships.create(user=getattr(cast, name).user, role=role, standing="active")
    return course


@pytest.fixture
def dispatcher(db):
    dispatcher = Dispatcher(woken := threading.Event())
    dispatcher.woken = woken
    dispatcher.interval = 0
    yield dispatcher
    dispatcher.close()


@pytest.fixture
def work(dispatcher):
    """Runs the worker's own loop here, until the queue is empty or `until` holds."""

    def work(until=None):
        for _ in range(1200):
            dispatcher.woken.clear()
            dispatcher.step()
            queued = any(
                model.objects.filter(state="queued") for model in (Run, Proof, ModelTest, Letter)
            )
            queued = queued or Judgement.objects.filter(state="queued", judge__retired=False)
            queued = queued or Grade.objects.filter(submission__grading__score__luck_is_due=True)
            queued = queued or Grading.objects.filter(due_at__lte=timezone.now())
            if until() if until else dispatcher.idle and not queued:
                return
            dispatcher.woken.wait(0.05)
        raise AssertionError("The queue did not empty.")

    return work


@pytest.fixture
def draft(cast, course):
    def draft(files=TASKS, live=None, materials=(), rubric=None, **fields):
        actor = cast.instructor.user
        version = files and upload_task_set(
            course, actor=actor, name="Tasks", file_name="t.zip", stream=io.BytesIO(zipped(files))
        )
        if live:
            allow_address(live.url, actor=cast.administrator.user)
            set_course_budget(course, actor=actor, tokens=10**9, dollars=None)
            fields = {"run_tokens": 10_000, "student_tokens": 10**6} | fields
            fields["provider"] = add_provider(
                course, actor=actor, base_url=live.url, model="m", key=KEY
            )
        defaults = {
            "title": "Homework",
            "trials": 2,
            "with_probes": False,
            "due_at": timezone.now() + timedelta(days=1),
        }
        made = draft_assignment(
            course, actor=actor, **defaults | {"task_set_version": version} | fields
        )
        for role, name, content in materials:
            stream = io.BytesIO(zipped(content) if isinstance(content, dict) else encoded(content))
            add_material(made, MaterialRole(role), actor=actor, file_name=name, stream=stream)
        if rubric:
            change_rubric(made, rubric, actor=actor)
        return made

    return draft


@pytest.fixture
def publish(cast, draft, work):
    def publish(*arguments, **fields):
        assignment = draft(*arguments, **fields)
        publish_assignment(assignment, actor=cast.instructor.user)
        work()
        assignment.refresh_from_db()
        assert assignment.is_published, list(assignment.proofs.values("problems", "last_fault"))
        return assignment

    return publish


@pytest.fixture
def assignment(publish):
    return publish()


@pytest.fixture
def submit(cast):
    def submit(assignment, source=WORKING, person=cast.student, **options):
        name = "agent.py" if isinstance(source, str) else "work.zip"
        stream = io.BytesIO(zipped(source) if isinstance(source, dict) else encoded(source))
        return submissions.submit(
            assignment, actor=person.user, file_name=name, stream=stream, **options
        )

    return submit


@pytest.fixture
def clock(monkeypatch):
    """Stops the site's clock at a moment. Each reading is a little later, so that order is kept."""

    def clock(moment):
        ticks = (moment + timedelta(microseconds=n) for n in itertools.count())
        monkeypatch.setattr(timezone, "now", lambda: next(ticks).astimezone(UTC))
        for model in apps.get_models():
            for field in model._meta.fields:
                if field.default is REAL_NOW:
                    monkeypatch.setitem(vars(field), "_get_default", timezone.now)

    return clock


@pytest.fixture
def finish():
    """Ends every queued run without running it, as `passes` says, or with the record it gives."""

    def finish(passes=lambda run: True):
        kind = Runs()
        queued = Run.objects.select_related("grading", "revision")
        while (more := kind.catch_up(), runs := leases.claim(queued, 5000)) and (more or runs):
            for run in runs:
                if isinstance(record := passes(run), RunRecord):
                    kind.save(run, record)
                    continue
                reason = "passed" if record else "check_failed"
                said = Transcript(messages=[Message(role="assistant")], calls=[Call(reply=0)])
                kind.save(run, RunRecord(verdict=Verdict(reason=reason), transcript=said))
            kind.settle(runs)

    return finish


@pytest.fixture
def students(course):
    def students(*names):
        people = [Person(name) for name in names]
        for person in people:
            course.memberships.create(user=person.user, role="student", standing="active")
        return people

    return students


@pytest.fixture
def registered(cast, client):
    with Lms("http://testserver") as lms:
        lms.registration.set_tool_key_set(client.get("/lti/keys/").json())
        assert "Saved" in cast.administrator.post("platforms", **lms.settings).text
        lms.enrol("teacher", TEACHER)
        yield lms


@pytest.fixture
def lms(registered, cast, course):
    code = cast.instructor.get("lms", course.pk).context["code"]
    page = launch(registered, "teacher", browser := Client())
    browser.post(f"/lti/connect/{page.context['key']}/", {"code": code})
    return registered
