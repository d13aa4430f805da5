"""Each list page and export in a course of ten assignments, against the sign-in page."""

import argparse
import os
import statistics
import tempfile
import time
from importlib import import_module
from typing import Any


def timed(client: Any, url: str, times: int) -> tuple[float, int]:
    """In milliseconds, with its queries. The first fetch is left out, unless it is very slow."""
    from django.db import connection

    samples, queries = [], []
    with connection.execute_wrapper(lambda execute, *call: queries.append(1) or execute(*call)):
        for _ in range(times + 1):
            queries.clear()
            started = time.perf_counter()
            response = client.get(url)
            assert response.status_code == 200 and response.getvalue(), url
            samples.append(1000 * (time.perf_counter() - started))
            if samples[-1] > 3000:
                break
    return statistics.median(samples[1:] or samples), len(queries)


def main(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"THRICE_DATA": scratch, "DJANGO_SETTINGS_MODULE": "grading.site.settings"}
        import_module("grading.site.wsgi")
        _measure(options)


def _measure(options: argparse.Namespace) -> None:
    from django.core.management import call_command
    from django.test import Client

    from benchmarks import crowd

    call_command("migrate", verbosity=0)
    course, teacher = crowd.seed(options.tasks)
    (client := Client(SERVER_NAME="localhost")).force_login(teacher)
    first = course.assignments.order_by("pk").first()
    case = first.cases.filter(kind="failures").first()
    of_course, of_first = f"/courses/{course.pk}", f"/assignments/{first.pk}"
    urls = {
        "gradebook": f"{of_first}/gradebook/",
        "course gradebook": f"{of_course}/gradebook/",
        "heat map": f"{of_first}/heat-map/",
        "review queue": f"{of_first}/review/",
        "a group of failures": f"{of_first}/review/{case.pk}/",
        "task health": f"{of_first}/health/",
        "a task's runs": f"{of_first}/health/{case.revision_id}/",
        "people": f"{of_course}/people/",
        "queue": f"{of_course}/queue/",
        "course CSV": f"{of_course}/export/grades.csv",
        "course xlsx": f"{of_course}/export/grades.xlsx",
        "assignment CSV": f"{of_course}/export/grades.csv?assignment={first.pk}",
        "assignment's runs": f"{of_course}/export/runs.csv?assignment={first.pk}",
        "submissions zip": f"{of_course}/export/submissions.zip?assignment={first.pk}",
    }
    for students in options.students:
        crowd.grow(students)
        base, _ = timed(Client(SERVER_NAME="localhost"), "/sign-in/", 51)
        print(f"  {students} students; the sign-in page takes {base:.1f} ms")
        for name, url in urls.items():
            ms, queries = timed(client, url, 2 * options.repeats + 1)
            print(
                f"    {name:20} {ms:8.0f} ms {ms / base:7.1f} times {queries:4} queries", flush=True
            )
