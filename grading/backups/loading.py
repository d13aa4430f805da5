"""Fills an empty site from a backup."""

import json
from pathlib import Path

from django.db import DataError, IntegrityError, connection
from django.db.models import Model

from agentcore.errors import InputError
from grading.backups import archive, databases, keys, rows, schema, stored
from grading.backups.archive import Damaged, Manifest, Members, Totals


def load(path: Path, manifest: Manifest, kept_keys: dict[str, str], members: Members) -> Totals:
    tables = schema.tables(schema.models_after(manifest.migrations, of=str(path)))
    _require_empty()
    with databases.all_or_nothing():
        _require_empty()  # A site or another restore may have begun while this waited its turn.
        schema.create(manifest.migrations)
        databases.empty(tables)  # of any rows that a migration adds, since the backup has them
        try:
            totals = _load_members(path, tables, members)
            connection.check_constraints()
        except (DataError, IntegrityError) as error:
            raise InputError(
                f"A row in {path} does not fit this database, so nothing was restored. Correct it "
                f"on the old site, and back up again.\n{error}"
            ) from None
        keys.keep(kept_keys)
    return totals


def _require_empty() -> None:
    """Any table counts, so nothing is ever dropped, and no running site is left with old keys."""
    if connection.introspection.table_names():
        raise InputError(
            f"The site is not empty: {databases.place()} has tables, and a restore replaces "
            "nothing. Point THRICE_DATA at a new folder, or DATABASE_URL at a new database, and "
            "restore before you first start the site."
        )


def _load_members(path: Path, tables: dict[str, type[Model]], members: Members) -> Totals:
    totals = Totals()
    for name, content in members:
        if name.startswith(archive.ROWS) and (model := tables.get(name.split("/")[1])):
            totals.rows += rows.load(model, content)
        elif name == archive.SEQUENCES:
            for table, last in json.loads(content).items():
                if last:
                    databases.set_last_id(tables[table], last)
        elif stored.NAME.fullmatch(file_name := name.removeprefix(archive.FILES)):
            stored.put(file_name, content)
            totals.files += 1
        elif name == archive.TOTALS and Totals.model_validate_json(content) == totals:
            return totals
        else:
            raise Damaged(path, f"{name} does not agree with the rest")
    raise Damaged(path, f"it lacks {archive.TOTALS}")
