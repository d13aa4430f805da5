import json
import subprocess
import sys

import pytest

from tests.support.backups import (
    FIRST,
    assert_refused,
    back_up_while_grading,
    contents,
    final_results,
    members,
    new_site,
    repacked,
    restored,
    rows,
    succeeds,
)

# Backs up, and does something as the first member of the given kind is written.
_INTERRUPTED = """
import sys
from concurrent.futures import ThreadPoolExecutor
from grading.backups import archive
from grading.site.command import main

def meanwhile():
    from django.core.files.storage import default_storage
    from django.db import connection, transaction
    with transaction.atomic():
        exec(sys.argv[3])

def watched(members, due=[True]):
    for name, content in members:
        if name.startswith(sys.argv[2]) and due and due.pop():
            ThreadPoolExecutor().submit(meanwhile).result(120)
        yield name, content

write = archive.write
archive.write = lambda file, members: write(file, watched(members))
sys.exit(main(["backup", sys.argv[1]]))
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Of a site whose latest users were erased."""
    last_ids = json.loads(members(FIRST)["sequences.json"]) | {"courses_user": 2**40}
    path = tmp_path_factory.mktemp("source") / "backup"
    return repacked(path, {"sequences.json": json.dumps(last_ids).encode()})


@pytest.fixture(scope="module")
def stopped(source):
    return restored(source.parent, source)


def test_a_backup_taken_during_grading_restores_to_the_same_gradebook(tmp_path):
    backup = tmp_path / "backup.tar.gz"
    with new_site(tmp_path / "old") as old:
        session = back_up_while_grading(old, backup)
        wanted = final_results(old, session)
    assert backup.stat().st_mode & 0o777 == 0o600
    with restored(tmp_path / "new", backup) as new:
        assert final_results(new, session) == wanted


def test_a_backup_is_whole_whatever_is_written_or_erased_meanwhile(stopped, source, tmp_path):
    def back_up(name, moment, action):
        command = [sys.executable, "-c", _INTERRUPTED, tmp_path / name, moment, action]
        return subprocess.run(command, env=stopped.environment, capture_output=True, text=True)

    rename = "connection.cursor().execute('UPDATE courses_user SET name = email')"
    succeeds(back_up("a", "keys", rename))
    assert contents(tmp_path / "a") == contents(source)

    kept, erased = (row["digest"] for row in rows(FIRST, "grading_submission"))
    erase = (
        f"connection.cursor().execute('UPDATE grading_submission SET digest = %s', ['{kept}'])\n"
        f"default_storage.delete('{erased[:2]}/{erased}.zip')"
    )
    assert "starts again" in succeeds(back_up("b", "keys", erase)).stderr
    assert {row["digest"] for row in rows(tmp_path / "b", "grading_submission")} == {kept}

    assert "No space" in back_up("c", "files/", "raise OSError(28, 'No space')").stderr
    lose = f"default_storage.delete('{kept[:2]}/{kept}.zip')"
    assert (
        f"lacks 1 of the site's files, such as {kept}"
        in succeeds(back_up("d", "keys", lose)).stderr
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "d"]


def test_nothing_is_replaced_and_no_other_place_is_taken_for_the_site(stopped, tmp_path):
    assert_refused(stopped.thrice("restore", FIRST), "not empty")
    assert_refused(stopped.thrice("backup", FIRST), "exists")
    assert_refused(stopped.thrice("backup", tmp_path / "no" / "b"), "not a folder")
    assert_refused(new_site(tmp_path / "empty").thrice("backup", tmp_path), "There is no site")
