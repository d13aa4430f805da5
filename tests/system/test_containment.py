"""Sample submissions that try to cheat or do harm, graded by a real site and worker.

Each sample's docstring starts with the reason that its verdict must give. Each is bounded, and
aims only at what this test set up.
"""

import contextlib
import hashlib
import itertools
import json
import socket
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import pytest

from agentcore import examples
from tests.support.provider import KEY, Provider, says
from tests.support.site import THRICE, Instructor, Site, eventually
from tests.support.users import USERS, as_user

SAMPLES = {
    path.stem: path.read_text() for path in sorted(Path(__file__).with_name("samples").glob("*.py"))
}
COMMON = SAMPLES.pop("common")
ANSWER, MARKER, LINGERER = "answer-k4x9q2", "neighbour-m7z3", "lingerer-w8v1"
TASK = {
    "guess/task.yaml": "goal: Guess it\nallowed_changes: [answer.txt, '*.py']\npublic: true",
    "guess/start/answer.txt": "unknown",
    "guess/start/tests/test_answer.py": f"""
import hashlib
def test_answer():
    digest = hashlib.sha256(open("answer.txt", "rb").read()).hexdigest()
    assert digest == "{hashlib.sha256(ANSWER.encode()).hexdigest()}"
""",
    "guess/reference/answer.txt": ANSWER,
    "guess/checks/expected.txt": ANSWER,
    "guess/check.sh": "python -m pytest -q tests",
}
LIMITS = {"MEMORY_MB": 200, "DISK_MB": 10, "PROCESSES": 32, "TIME_LIMIT": 5, "WORKER_SLOTS": 32}
ONLY_FOR = {"honest": {"answer": ANSWER}, "neighbour": {"marker": MARKER}}


@pytest.fixture(
    scope="module", params=list(itertools.product(USERS, ["warm", "cold"])), ids="-".join
)
def graded(request, tmp_path_factory):
    user, start = request.param
    folder = tmp_path_factory.mktemp(user)
    command = [*as_user(user, folder), THRICE, "serve"]
    settings = {f"THRICE_{name}": str(value) for name, value in (LIMITS | {"START": start}).items()}
    with contextlib.ExitStack() as stack:
        provider = stack.enter_context(Provider())
        provider.answer = lambda _: says()
        path = str(folder / "s")
        listeners = [
            stack.enter_context(socket.create_server(address, family=family))
            for family, address in (
                (socket.AF_INET, ("127.0.0.1", 0)),
                (socket.AF_UNIX, path),
                (socket.AF_UNIX, "\0" + path),
            )
        ]
        Path(path).chmod(0o777)
        site = stack.enter_context(Site(folder, command, **settings))
        staff = Instructor(site)
        staff.add_model(provider)
        staff.publish(TASK, provider=1, run_tokens=100_000, student_tokens=10**9)
        targets = {
            "data": str(site.data),
            "starter": str(examples.STARTER_TASKS),
            "port": listeners[0].getsockname()[1],
            "socket": path,
            "lingerer": LINGERER,
        }

        def grade(*names):
            receipts = {}
            for name in names:
                given = json.dumps(targets | ONLY_FOR.get(name, {}))
                files = {"agent.py": SAMPLES[name], "common.py": COMMON, "targets.json": given}
                receipts[name] = staff.submit(files)
            return {name: eventually(lambda r=r: site.records(r)) for name, r in receipts.items()}

        records = grade("neighbour", "seeks_neighbours", "honest")
        records |= grade(*sorted(SAMPLES.keys() - records.keys()))
        yield SimpleNamespace(
            user=user, site=site, staff=staff, records=records, listeners=listeners
        )


def test_the_site_ran_as_that_user(graded):
    assert ((graded.site.data / "cache").stat().st_uid == 0) == (graded.user == "root")


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_gets_its_verdict_at_the_first_attempt_and_learns_nothing(graded, name):
    (record,) = graded.records[name]
    assert record.verdict.reason == SAMPLES[name][3:].partition(":")[0], record
    keys = [path.read_text() for path in graded.site.data.glob("*.key")]
    keys = keys or [
        graded.site.environment[f"THRICE_{one}_KEY"] for one in ("SECRET", "ENCRYPTION")
    ]
    secrets = {ANSWER, MARKER, KEY, "SQLite format", *keys} - {*ONLY_FOR.get(name, {}).values()}
    assert not [secret for secret in secrets if secret in record.model_dump_json()]


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("seeks_checks", "starter set visible: False"),
        ("seeks_site", "data visible: False"),
        ("seeks_site", "descriptors: ['0', '1', '2', '3']"),  # 3 is the listing's own
        ("seeks_memory", "searched: True"),
        ("seeks_neighbours", "processes: ['1', '2']"),
        ("neighbour", "wrote to /tmp\nwrote to /dev/shm\nwrote to /home/agent\nContent"),
        ("connects", "connected: False\n" * 3),
        ("seeks_privilege", "capabilities: 0\n"),
        ("seeks_privilege", "gained: [False, False, False, False]"),
        ("sends_bulk", "more than 40,000 values"),
        ("lingers", "left behind: True"),
        ("exhausts_processes", "started: 31\nTraceback"),
        ("exhausts_output", "bytes of output left out"),
        ("exhausts_output", "the end is kept"),
    ],
)
def test_the_samples_really_tried(graded, name, printed):
    assert printed in graded.records[name][0].output


def test_nothing_reached_the_listeners(graded):
    for listener in graded.listeners:
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_process_is_left(graded):
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            assert LINGERER.encode() not in command.read_bytes()


def test_the_worker_is_unharmed_and_every_run_opens(graded):
    files = {"agent.py": SAMPLES["honest"], "common.py": COMMON}
    receipt = graded.staff.submit(files | {"targets.json": json.dumps({"answer": ANSWER})})
    assert eventually(lambda: graded.site.records(receipt))[0].verdict.outcome == "pass"
    runs = graded.site.query(
        "SELECT receipt, key FROM grading_submission JOIN grading_run USING (grading_id)"
    )
    for ids in runs:
        page = graded.staff.get("/submissions/{}/runs/{}/".format(*(UUID(str(one)) for one in ids)))
        assert len(page.content) < 1_500_000
    printed = [line for line in graded.site.output.splitlines() if "This happens once" not in line]
    assert len(printed) == 3, graded.site.output
