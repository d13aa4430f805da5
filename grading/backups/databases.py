"""What a backup asks of a database, where SQLite and PostgreSQL must be asked differently."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model

from agentcore.text import storable


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"


def place() -> str:
    found = connection.settings_dict
    return str(found["NAME"]) if _is_sqlite() else f"the PostgreSQL database {found['NAME']}"


def _run(sql: str, *values: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
        return row[0] if cursor.description and (row := cursor.fetchone()) else None


def _quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def _allow_pauses() -> None:
    """The site's own limit on a silent transaction is too short for a slow disk or storage."""
    _run("SET LOCAL idle_in_transaction_session_timeout = 0")


@contextmanager
def snapshot() -> Iterator[None]:
    """From its first query on. It is not `atomic`, which would make every writer wait."""
    tables = connection.introspection.table_names()
    with closing(connection):
        if _is_sqlite():
            _run("BEGIN DEFERRED")
        else:
            _run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            _allow_pauses()
            if tables:
                # Only a migration waits for this. A table that one rewrote would look empty.
                _run(f"LOCK {_quoted(*tables)} IN ACCESS SHARE MODE")
        yield


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction that may hold migrations, and rows in any order."""
    if _is_sqlite():
        # A write-ahead log would hold the whole database a second time, and slow as it grew.
        _run("PRAGMA journal_mode=DELETE")
    with connection.constraint_checks_disabled(), transaction.atomic():
        if not _is_sqlite():
            _allow_pauses()
        yield


def empty(tables: Iterable[str]) -> None:
    connection.check_constraints()  # PostgreSQL empties no table that has checks pending.
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(tables)))


def insert(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    target = f"{_quoted(table)} ({_quoted(*columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if _is_sqlite():
            places = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({places})", list(rows))
            return
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row([storable(one) if isinstance(one, str) else one for one in row])


def last_id(model: type[Model]) -> int | None:
    """It may be above every row's, and an erased row's id must never be given again."""
    table, field = model._meta.db_table, model._meta.auto_field
    if not field:
        return None
    if _is_sqlite():
        found = _run("SELECT seq FROM sqlite_sequence WHERE name = %s", table)
    else:
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
        found = _run(sql, _quoted(table), field.column)
    return int(found) if found else None


def set_last_id(model: type[Model], last: int) -> None:
    table = model._meta.db_table
    if _is_sqlite():
        _run("DELETE FROM sqlite_sequence WHERE name = %s", table)
        _run("INSERT INTO sqlite_sequence VALUES (%s, %s)", table, last)
    else:
        sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
        _run(sql, _quoted(table), model._meta.pk.column, last)
