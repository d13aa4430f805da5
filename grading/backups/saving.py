"""Writes a backup of a running site."""

import json
import logging
from contextlib import closing
from pathlib import Path

from django.utils import timezone

from agentcore.errors import InfraError, InputError
from grading.backups import archive, databases, keys, rows, schema, stored
from grading.backups.archive import Manifest, Members, Totals
from grading.site.data import private_draft

logger = logging.getLogger(__name__)
_TRIES = 5


def save(path: Path) -> Totals:
    for _ in range(_TRIES):
        totals = Totals()
        try:
            with private_draft(path) as file, closing(stored.Inventory()) as inventory:
                archive.write(file, _members(inventory, totals))
        except stored.Erased:
            logger.warning("A file was erased before it was copied, so the backup starts again.")
        else:
            return totals
    raise InfraError(
        f"Files were erased during each of {_TRIES} tries, so there is no backup. Try again when "
        "the erasing has finished."
    )


def _members(inventory: stored.Inventory, totals: Totals) -> Members:
    inventory.look()  # Also before the snapshot, to notice what is erased just after it begins.
    with databases.snapshot():
        manifest = Manifest(migrations=schema.applied(), taken_at=timezone.now())
        if not manifest.migrations:
            raise InputError(
                f"There is no site in {databases.place()}. Run this with the site's own "
                "THRICE_DATA or DATABASE_URL."
            )
        apps = schema.models_after(manifest.migrations, of="The site's database")
        inventory.look()
        lacking = inventory.lacking(apps)
        yield archive.MANIFEST, manifest.model_dump_json().encode()
        yield archive.KEYS, keys.dump()
        tables = schema.tables(apps)
        for table, model in tables.items():
            for number, (count, batch) in enumerate(rows.dump(model)):
                totals.rows += count
                yield f"{archive.ROWS}{table}/{number}", batch
        last_ids = {table: databases.last_id(model) for table, model in tables.items()}
        yield archive.SEQUENCES, json.dumps(last_ids).encode()
    if lacking and lacking - inventory.lacking(apps):
        raise stored.Erased
    for name, content in inventory.contents():
        totals.files += 1
        yield archive.FILES + name, content
    if lacking:
        _report_lost(lacking, totals)
    yield archive.TOTALS, totals.model_dump_json().encode()


def _report_lost(digests: set[str], totals: Totals) -> None:
    """A site that has lost a file still needs its backups."""
    lost = f"The storage lacks {len(digests):,} of the site's files, such as {min(digests)}.zip."
    if len(digests) > totals.files:
        raise InputError(f"{lost} Run this with the site's own STORAGE_URL and THRICE_DATA.")
    logger.warning("%s The backup has all the rest. Look for them in an earlier one.", lost)
