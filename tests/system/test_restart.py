import socket
import subprocess

import pytest

from tests.support.files import task_files, working_then
from tests.support.site import THRICE, Instructor, Site, eventually

TASKS = task_files("a", public=1) | task_files("b", public=1) | task_files("c") | task_files("d")
SLOW = {"agent.py": working_then("import time; time.sleep(0.7)")}


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path, THRICE_LEASE_SECONDS="3", THRICE_WORKER_SLOTS="4") as site:
        yield site


def start_grading(site):
    staff = Instructor(site)
    staff.publish(TASKS, trials=4)
    receipt = staff.submit(SLOW)
    mid_way = "SELECT 1 FROM grading_run WHERE state = 'running' AND id > 4"
    eventually(lambda: site.query(mid_way))
    return receipt


def assert_graded_once(site, receipt):
    assert eventually(lambda: site.query("SELECT points FROM grading_score WHERE points >= 0")) == [
        (100,)
    ]
    assert [record.verdict.outcome for record in site.records(receipt)] == ["pass"] * 16
    assert site.query("SELECT COUNT(DISTINCT run_id) FROM grading_attempt") == [(16,)]


def test_a_killed_worker_is_replaced_and_loses_nothing(site):
    receipt = start_grading(site)
    site.child("celery").kill()
    assert_graded_once(site, receipt)
    assert site.query("SELECT MAX(leases_lost) FROM grading_run") == [(1,)]


def test_a_grading_finishes_after_the_whole_site_is_killed_and_restarted(site):
    receipt = start_grading(site)
    site.kill()
    assert not site.query("SELECT * FROM grading_score WHERE points >= 0")
    with site:
        assert_graded_once(site, receipt)
        assert "/welcome/" not in site.output


def test_a_clean_stop_hands_work_back_to_a_worker_that_runs_alone(site):
    receipt = start_grading(site)
    site.process.terminate()
    assert site.process.wait(30) == 0
    assert not site.query("SELECT * FROM grading_run WHERE state = 'running' OR leases_lost > 0")
    with subprocess.Popen([THRICE, "worker"], env=site.environment) as worker:
        try:
            assert_graded_once(site, receipt)
        finally:
            worker.terminate()


def test_a_port_in_use_is_bad_input(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [THRICE, "serve", "--port", str(taken.getsockname()[1])]
        done = subprocess.run(
            command, env=Site(tmp_path).environment, capture_output=True, text=True, timeout=60
        )
    assert (done.returncode, "Choose another with --port" in done.stderr) == (2, True)
