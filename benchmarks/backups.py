"""Backup and restore of a large site, on SQLite and on PostgreSQL, with its files on disk.

`python -m benchmarks.backups [STUDENTS...]`
"""

import argparse
import os
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import psycopg

from benchmarks.measuring import measure
from tests.support.services import Postgres
from tests.support.site import THRICE, keys_in

FILE_BYTES = 20_000


def _add_files(folder: Path, total: int) -> None:
    """The crowd's uploads share a few files, where real ones would each have their own."""
    for _ in range(total - len(list(folder.glob("*/*")))):
        digest = os.urandom(32).hex()
        (folder / digest[:2]).mkdir(exist_ok=True)
        (folder / digest[:2] / f"{digest}.zip").write_bytes(os.urandom(FILE_BYTES))


def _report(name: str, *arguments: str | Path, **environment: str) -> str:
    cost = measure([THRICE, *arguments], watch_memory=True, env=os.environ | environment)
    assert cost.output.startswith(("Saved", "Restored")), name
    print(f"    {name:24} {cost.wall:6.1f} s {cost.cpu:6.1f} s of CPU {cost.peak_mb:5.0f} MB")
    return cost.output


def _round_trip(folder: Path, postgres: Postgres) -> None:
    backup = folder / "backup.tar.gz"
    saved = _report("backup of SQLite", "backup", backup).partition(" in ")[0]
    _report("restore to SQLite", "restore", backup, THRICE_DATA=str(folder / "embedded"))
    with psycopg.connect(postgres.url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {folder.name}")
    url = f"{postgres.url.rpartition('/')[0]}/{folder.name}"
    moved = keys_in(backup) | {"THRICE_DATA": str(folder / "moved"), "DATABASE_URL": url}
    _report("restore to PostgreSQL", "restore", backup, **moved)
    assert _report("backup of PostgreSQL", "backup", folder, **moved).startswith(saved)
    print(f"    {saved}, in {backup.stat().st_size / 2**20:.0f} MB", flush=True)


def main(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        data = Path(scratch, "data")
        os.environ |= {"THRICE_DATA": str(data), "DJANGO_SETTINGS_MODULE": "grading.site.settings"}
        import_module("grading.site.wsgi")
        import_module("django.core.management").call_command("migrate", verbosity=0)
        crowd = import_module("benchmarks.crowd")
        crowd.seed(options.tasks)
        for students in options.students:
            crowd.grow(students)
            _add_files(data / "files", students * crowd.ASSIGNMENTS)
            print(f"  {students} students")
            (folder := Path(scratch, f"of_{students}")).mkdir()
            _round_trip(folder, postgres)
            shutil.rmtree(folder)


if __name__ == "__main__":
    main(argparse.Namespace(tasks=20, students=list(map(int, sys.argv[1:])) or [100, 500, 2000]))
