"""How long a student waits for their first result, on an idle site and during a class's regrade."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.deadline import different_agent, full_site
from benchmarks.workload import TRIALS, task_files
from tests.support.pages import words
from tests.support.site import Instructor, Person, Site, eventually

CLASS, SAMPLES = 20, 7  # It need only outlast the samples, since a worker sees just its head.


def first_result(site: Site, student: Person, number: int) -> float:
    """From pressing Upload to a verdict on the student's own page."""
    started = time.monotonic()
    receipt = student.submit(different_agent(number))
    while "✓ pass" not in words(student.get(f"/submissions/{receipt}/")):
        time.sleep(0.05)
    waited = time.monotonic() - started
    own = "SELECT 1 FROM grading_run WHERE state <> 'done' AND priority < 40 LIMIT 1"
    while site.query(own) or time.sleep(0.5) or site.query(own):
        time.sleep(0.5)
    return waited


def main(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch, full_site(Path(scratch)) as (site, _):
        staff = Instructor(site)
        staff.publish(task_files(options.tasks), trials=TRIALS)
        students = site.students(CLASS)
        for at, student in enumerate(students[SAMPLES:CLASS]):
            student.submit(different_agent(at))
        graded = "SELECT COUNT(*) FROM grading_grade WHERE points = 100"
        eventually(lambda: time.sleep(1) or site.query(graded) == [(CLASS - SAMPLES,)], 600)
        idle = [first_result(site, one, 100 + at) for at, one in enumerate(students[:SAMPLES])]
        staff.post("/assignments/1/regrades/", version=1, rerun="*", reason="A benchmark")
        time.sleep(2)
        busy = [first_result(site, one, 200 + at) for at, one in enumerate(students[-SAMPLES:])]
        assert site.query("SELECT 1 FROM grading_run WHERE state = 'queued' AND priority = 40")
    calm, loaded = statistics.median(idle), statistics.median(busy)
    print(f"  {calm:.2f} s idle and {loaded:.2f} s during a regrade: {loaded / calm:.2f} times")
