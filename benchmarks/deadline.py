"""A class's agents through upload, Celery, PostgreSQL, Redis and S3, against a bare loop."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import psycopg

from agentcore import examples
from agentcore.runtimes import ensure_runtime
from benchmarks.measuring import memory_mb
from benchmarks.workload import GOAL, TRIALS, model, task_files
from tests.support import services
from tests.support.files import AGENTS, write
from tests.support.site import Instructor, Site


@contextmanager
def full_site(folder: Path) -> Iterator[tuple[Site, list[int]]]:
    """Also yields the processes that serve it."""
    with services.Postgres() as database, services.Redis() as broker, services.Storage() as storage:
        parts = database, broker, storage
        with Site(folder, **services.environment(*parts)) as site:
            yield site, [one.process.pid for one in (site, *parts)]


def different_agent(number: int) -> dict[str, str]:
    return {"agent.py": AGENTS["reference"].replace("Look first", f"Look first ({number})")}


def bare_loop(tasks: Path, url: str) -> float:
    """Runs a second: copy, run and check, with no isolation or transcript, on every core."""
    python = ensure_runtime().python / "bin" / "python"
    env = os.environ | {
        "OPENAI_BASE_URL": url,
        "OPENAI_API_KEY": "-",
        "MODEL": "m",
        "STEP_CAP": "20",
    }

    def run(task: Path) -> None:
        with tempfile.TemporaryDirectory() as work:
            shutil.copytree(task / "start", work, dirs_exist_ok=True)
            for program in ([examples.AGENTS / "reference.py", GOAL], [task / "check.py"]):
                subprocess.run([python, *program], cwd=work, env=env, stdout=subprocess.DEVNULL)

    runs, started = list(tasks.iterdir()) * TRIALS, time.monotonic()
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(run, runs))
    return len(runs) / (time.monotonic() - started)


def _writing(site: Site) -> list[bool]:
    """At moments over two seconds, whether anyone has the turn to write."""
    held = "SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND granted"
    with psycopg.connect(site.environment["DATABASE_URL"], autocommit=True) as database:
        return [time.sleep(0.097) or database.execute(held).fetchone() != (0,) for _ in range(20)]


def _cpu(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


def main(options: argparse.Namespace) -> None:
    files, runs = task_files(options.tasks), options.agents * options.tasks * TRIALS
    with tempfile.TemporaryDirectory() as scratch, model(slips=0.2) as url:
        bare = bare_loop(write(Path(scratch, "tasks"), files), url)
        with full_site(Path(scratch)) as (site, processes):
            staff = Instructor(site)
            staff.add_model(SimpleNamespace(url=url))
            staff.publish(files, trials=TRIALS, provider=1, run_tokens=10**5, student_tokens=10**8)
            students, started = site.students(options.agents), time.monotonic()
            with ThreadPoolExecutor(8) as threads:
                list(
                    threads.map(
                        lambda at: students[at].submit(different_agent(at)), range(len(students))
                    )
                )
            uploading = time.monotonic() - started
            staff.post("/assignments/1/run-hidden/")
            memory, writing, worker = [], [], site.child("celery")
            graded = "SELECT COUNT(*) FROM grading_grade WHERE points IS NOT NULL"
            while site.query(graded) != [(options.agents,)]:
                writing += _writing(site)
                assert time.monotonic() - started < 60 + runs, site.output
                if len(memory) < (time.monotonic() - started) / 10:
                    memory.append((memory_mb(processes[0]), worker.memory_full_info().pss / 2**20))
            seconds, own = time.monotonic() - started, _cpu(worker.pid)
            assert site.query("SELECT ROUND(AVG(points) / 20) FROM grading_grade") == [(4,)]
            ((size,),) = site.query("SELECT pg_database_size(current_database())")
            assert site.query("SELECT COUNT(*) FROM grading_attempt") == [(runs,)]
    print(f"  {runs} runs in {seconds:.0f} s, of which {uploading:.0f} s had uploads")
    print(f"  {runs / seconds:.1f} runs a second to {bare:.2f}: {runs / seconds / bare:.2f} times")
    print(
        f"  the worker's own CPU: {1000 * own / runs:.1f} ms a run; database: {size / 2**20:.0f} MB"
    )
    print(f"  someone was writing {statistics.fmean(writing):.0%} of the time")
    thirds = [memory[len(memory) * at // 3 : len(memory) * (at + 1) // 3] for at in range(3)]
    for at, name in enumerate(("the site and its runs", "the worker")):
        medians = (statistics.median(one[at] for one in third) for third in thirds if third)
        print(f"  MB for {name}, in each third: {', '.join(f'{one:.0f}' for one in medians)}")
