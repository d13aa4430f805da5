"""Deadline night with everything going wrong, on two workers that share no disk.

SEED in the environment changes the order of the faults.
"""

import contextlib
import itertools
import os
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import psycopg

from tests.support import services
from tests.support.files import AGENTS, WORKING, task_files, working_then
from tests.support.site import THRICE, Instructor, Site, eventually

LEASE = 4
TASKS = task_files("a", public=1) | task_files("b") | task_files("c")
SOURCES = [
    working_then("import time; time.sleep(1)"),
    f"import time; time.sleep(1)\n{WORKING}",
    AGENTS["never_saves"],
    AGENTS["crashes"],
]
VERDICTS = """
    SELECT s.receipt::text, t.name, r.trial, r.stored_reason, COUNT(a.id), c.points
    FROM grading_submission s JOIN grading_run r USING (grading_id)
    JOIN grading_score c USING (grading_id) JOIN courses_taskrevision t ON t.id = r.revision_id
    LEFT JOIN grading_attempt a ON a.run_id = r.id AND a.outcome <> 'infra_error'
    GROUP BY 1, 2, 3, 4, 6 ORDER BY 2, 3
"""


class Night:
    def __init__(self, stack, folder):
        self.database = stack.enter_context(services.Postgres(disk_mb=160))
        self.broker = stack.enter_context(services.Redis())
        self.storage = stack.enter_context(services.Storage())
        urls = services.environment(self.database, self.broker, self.storage)
        timing = {"THRICE_LEASE_SECONDS": str(LEASE), "THRICE_RETRY_SECONDS": "2"}
        self.site = stack.enter_context(Site(folder, **urls, **timing, THRICE_CORES="1"))
        self._folder = folder
        self.start_second()
        stack.callback(lambda: (self.second.kill(), self.second.wait()))

    def start_second(self):
        environment = self.site.environment | {"THRICE_DATA": str(self._folder / "elsewhere")}
        with (self._folder / "second.txt").open("a") as log:
            self.second = subprocess.Popen(
                [THRICE, "worker"], env=environment, stdout=log, stderr=log
            )

    def holds(self, sql):
        with contextlib.suppress(psycopg.Error):
            return self.site.query(sql)

    def is_working(self, pid):
        return self.holds(f"SELECT 1 FROM grading_worker WHERE name LIKE '%%:{pid}'")

    def kill_a_worker(self):
        self.site.child("celery").kill()

    def kill_the_other_worker(self):
        self.second.kill()
        self.second.wait()
        self.start_second()
        eventually(lambda: self.is_working(self.second.pid))

    def kill_the_web_process(self):
        web = self.site.child("gunicorn")
        for process in (*web.children(), web):
            process.kill()

    def freeze_a_worker(self):
        frozen = psutil.Process(self.second.pid)
        frozen.suspend()
        time.sleep(3 * LEASE)
        frozen.resume()

    def flush_redis(self):
        self.broker.flush()

    def restart_redis(self):
        self.broker.kill()
        time.sleep(3)
        self.broker.start()

    def stop_the_storage(self):
        self.storage.kill()
        time.sleep(2 * LEASE)
        self.storage.start()

    def restart_postgres(self):
        self.database.crash()
        time.sleep(0.5)
        self.database.wait()

    def fill_the_disk(self):
        filler = self.database.disk / "filler"
        fill = [
            *self.database.as_owner,
            "dd",
            "if=/dev/zero",
            f"of={filler}",
            "bs=64k",
            "count=2600",
        ]
        assert b"No space left" in subprocess.run(fill, capture_output=True).stderr
        try:
            eventually(lambda: "No space left" in (self.database.folder / "log").read_text(), 60)
            time.sleep(3)
        finally:
            subprocess.run([*self.database.as_owner, "rm", filler], check=True)
        self.database.wait()

    def verdicts(self):
        found = {}
        for receipt, *run in self.site.query(VERDICTS):
            found.setdefault(receipt, []).append(tuple(run))
        return found

    def wait_until_graded(self):
        waiting = """
            SELECT COUNT(*) FROM grading_grading g LEFT JOIN grading_score s ON s.grading_id = g.id
            WHERE s.points IS NULL
        """
        eventually(lambda: time.sleep(0.5) or self.holds(waiting) == [(0,)], 300)


FAULTS = [
    *(Night.kill_a_worker, Night.kill_the_other_worker, Night.kill_the_web_process),
    *(Night.freeze_a_worker, Night.flush_redis, Night.restart_redis),
    *(Night.stop_the_storage, Night.restart_postgres, Night.fill_the_disk),
]


def test_every_receipted_upload_is_graded_once_as_on_a_calm_night(tmp_path):
    with contextlib.ExitStack() as stack:
        night = Night(stack, tmp_path)
        site, staff = night.site, Instructor(night.site)
        staff.publish(TASKS, trials=2)
        eventually(lambda: night.is_working(night.second.pid))
        students = site.students(40)
        calm = [students[0].submit({"agent.py": source}) for source in SOURCES]
        night.wait_until_graded()
        wanted = [night.verdicts()[receipt] for receipt in calm]
        assert [runs[0][2:] for runs in wanted] == [
            *[("passed", 1, 100)] * 2,
            *[(reason, 1, 0) for reason in ("check_failed", "crashed")],
        ]

        receipts, refusals, over = {}, [], threading.Event()

        def upload_all_night():
            for number, student in zip(range(500), itertools.cycle(students)):
                kind = number % len(SOURCES)
                try:
                    receipts[student.submit({"agent.py": f"{SOURCES[kind]}\n# {number}"})] = kind
                except httpx.HTTPStatusError as error:
                    refusals.append(error.response)
                except httpx.TransportError:
                    pass
                if over.wait(0.7):
                    return

        with ThreadPoolExecutor(1) as threads:
            uploading = threads.submit(upload_all_night)
            try:
                for fault in random.Random(os.environ.get("SEED", "")).sample(FAULTS, len(FAULTS)):
                    eventually(
                        lambda: night.holds("SELECT 1 FROM grading_run WHERE state = 'running'")
                    )
                    fault(night)
                    before = len(receipts)
                    eventually(lambda before=before: len(receipts) > before + 4)
            finally:
                over.set()
            uploading.result()
        night.wait_until_graded()

        found = night.verdicts()
        assert {receipt: found[receipt] for receipt in receipts} == {
            receipt: wanted[kind] for receipt, kind in receipts.items()
        }
        assert site.query("SELECT 1 FROM grading_run WHERE leases_lost > 0")
        assert not site.query("SELECT 1 FROM grading_grade WHERE points IS NULL")
        assert refusals and all(one.status_code == 503 for one in refusals)
        assert all("no receipt" in one.text for one in refusals)
        eventually(lambda: all(httpx.get(f"{site.url}/health/").json().values()))
        print(f"{len(receipts)} receipts, and {len(refusals)} uploads refused")
