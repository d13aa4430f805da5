"""Backups that cross between an embedded site and one on PostgreSQL, Redis and S3,
and restores that go wrong.
"""

import gzip
import json
import subprocess
import uuid

import psycopg
import pytest

from tests.support import services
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
    succeeds,
)
from tests.support.provider import KEY
from tests.support.site import PASSWORD, THRICE, Person, eventually, keys_in

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
_ADD_PROVIDER = f"""
from courses.models import Provider
provider = Provider(course_id=1, model="m", input_price="123456.7891")
provider.trouble = "\\\\N\\t\\n\\u2028é"
provider.seal_key("{KEY}")
provider.save()
"""
_READ_KEY = "from courses.models import Provider; print(Provider.objects.get().endpoint('m').key)"
_MIGRATION = """
from django.db import migrations
class Migration(migrations.Migration):
    dependencies, operations = [({!r}, {!r})], [migrations.RunSQL({!r})]
"""
_START_WITH_LATER = """
from grading.site import settings
from grading.site.commands.processes import prepare_site
settings.INSTALLED_APPS.append("later")
prepare_site()
"""


@pytest.fixture(scope="module")
def servers():
    with services.Postgres() as database, services.Redis() as broker, services.Storage() as storage:
        yield services.environment(database, broker, storage)


@pytest.fixture
def urls(servers):
    name = f"site_{uuid.uuid4().hex}"
    with psycopg.connect(servers["DATABASE_URL"], autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name}")
    return servers | {"DATABASE_URL": f"{servers['DATABASE_URL'].rpartition('/')[0]}/{name}"}


def shell(site, code):
    command = [THRICE.with_name("python"), "manage.py", "shell", "-v0", "-c", code]
    return subprocess.check_output(command, env=site.environment, text=True).strip()


def test_a_site_moves_to_postgres_and_back_with_every_value(tmp_path, urls):
    during, after, moved, back = (tmp_path / f"{at}.tar.gz" for at in range(4))
    with new_site(tmp_path / "embedded") as embedded:
        session = back_up_while_grading(embedded, during)
        wanted = final_results(embedded, session)
    shell(embedded, _ADD_PROVIDER)
    succeeds(embedded.thrice("backup", after))

    postgres = restored(tmp_path / "postgres", after, **urls)
    succeeds(postgres.thrice("backup", moved))
    again = restored(tmp_path / "again", moved)
    succeeds(again.thrice("backup", back))
    assert contents(after) == contents(moved) == contents(back)
    assert shell(postgres, _READ_KEY) == shell(again, _READ_KEY) == KEY
    assert not list((postgres.data / "files").iterdir())

    with postgres:
        assert final_results(postgres, session) == wanted
        postgres.students(1)[0].submit({"agent.py": "pass"})
        eventually(lambda: postgres.query("SELECT COUNT(points) FROM grading_grade") == [(3,)])


def test_a_backup_of_postgres_during_grading_finishes_on_an_embedded_site(tmp_path, urls):
    backup = tmp_path / "backup.tar.gz"
    with new_site(tmp_path / "postgres", **urls) as postgres:
        session = back_up_while_grading(postgres, backup)
        wanted = final_results(postgres, session)
    assert_refused(postgres.thrice("backup", tmp_path, STORAGE_URL=""), "own STORAGE_URL")
    with restored(tmp_path / "embedded", backup) as embedded:
        assert final_results(embedded, session) == wanted


@pytest.mark.parametrize("embedded", [True, False])
def test_the_first_format_restores_and_finishes_grading_under_this_code(tmp_path, urls, embedded):
    with restored(tmp_path, FIRST, **{} if embedded else urls) as site:
        (staff := Person(site)).get("/sign-in/")
        staff.post("/sign-in/", login="a@example.edu", password=PASSWORD)
        final_results(site, staff.session)


def test_a_restore_that_fails_leaves_no_table_and_says_what_to_do(tmp_path, urls):
    site = new_site(tmp_path, **urls)
    unset = dict.fromkeys(keys_in(FIRST), "")
    for keys in ({}, unset):
        assert_refused(site.thrice("restore", FIRST, **keys), "tar -xzOf")
    site.environment |= keys_in(FIRST)

    def with_course(name):
        table = "rows/courses_course/0"
        renamed = members(FIRST)[table].replace(b'"Agents"', json.dumps(name).encode())
        return repacked(tmp_path / "changed", {table: renamed})

    # SQLite takes both of these names, and PostgreSQL neither.
    assert_refused(site.thrice("restore", with_course("x" * 5000)), "courses_course")
    mistyped = site.environment["STORAGE_URL"].replace("key:secret", "key:mistyped")
    failed = site.thrice("restore", FIRST, STORAGE_URL=mistyped)
    assert (failed.returncode, "Check STORAGE_URL" in failed.stderr) == (1, True)
    assert site.query(TABLES) == []
    succeeds(site.thrice("restore", with_course("a\0b")))
    assert site.query("SELECT name FROM courses_course") == [(r"a\x00b",)]


def test_later_migrations_may_change_rows_and_then_their_table(tmp_path, urls):
    site = restored(tmp_path, FIRST, **urls)
    (migrations := tmp_path / "later" / "migrations").mkdir(parents=True)
    (migrations / "__init__.py").touch()
    steps = {
        "0001_rows": ("grading", "0006_lanes", ["UPDATE grading_run SET turn = 7"] * 2),
        "0002_table": ("later", "0001_rows", ["ALTER TABLE grading_run ADD later integer"]),
    }
    for name, (app, after, sql) in steps.items():
        (migrations / f"{name}.py").write_text(_MIGRATION.format(app, after, sql))
    command = [THRICE.with_name("python"), "-c", _START_WITH_LATER]
    subprocess.run(command, env=site.environment, cwd=tmp_path, check=True)
    assert site.query("SELECT DISTINCT turn, later FROM grading_run") == [(7, None)]
    assert_refused(site.thrice("backup", tmp_path), "newer Thrice")


def test_a_refused_or_failed_restore_leaves_an_embedded_site_empty(tmp_path):
    site, bad, whole = new_site(tmp_path), tmp_path / "bad", FIRST.read_bytes()
    assert_refused(site.thrice("restore", FIRST, THRICE_SECRET_KEY="other"), "tar -xzOf")
    site.environment |= keys_in(FIRST)
    assert_refused(site.thrice("restore", bad), "cannot be read")
    flipped = whole[:-6] + bytes([whole[-6] ^ 1]) + whole[-5:]
    for content in (b"", whole[:-1], flipped, gzip.compress(b"grades")):
        bad.write_bytes(content)
        assert_refused(site.thrice("restore", bad), "cut short, damaged")

    manifest = json.loads(members(FIRST)["manifest.json"])
    manifest["migrations"].append(["grading", "9999_later"])
    for newer in (manifest, {"format": 999}):
        repacked(bad, {"manifest.json": json.dumps(newer).encode()})
        assert_refused(site.thrice("restore", bad), "newer Thrice")

    last_file = max(name for name in members(FIRST) if name.startswith("files/"))
    assert_refused(site.thrice("restore", repacked(bad, {last_file: None})), "does not agree")
    succeeds(site.thrice("restore", FIRST))
