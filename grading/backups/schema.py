"""The tables as a set of migrations left them, whatever the models are today."""

from collections.abc import Collection

from django.apps.registry import Apps
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from grading.backups.archive import TooNew

Migrations = Collection[tuple[str, str]]


def applied() -> list[tuple[str, str]]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def models_after(migrations: Migrations, of: str) -> Apps:
    loader = MigrationLoader(None)
    if unknown := set(migrations) - loader.graph.nodes.keys():
        raise TooNew(of, f"the migration {'.'.join(min(unknown))}")
    state = loader.graph.make_state(list(migrations), real_apps=loader.unmigrated_apps)
    found: Apps = state.apps
    return found


def tables(apps: Apps) -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return {one._meta.db_table: one for one in models if one._meta.managed and not one._meta.proxy}


def create(migrations: Migrations) -> None:
    """Not by the `migrate` command, which can stop short in only one app."""
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(
        [], [step for step in whole if (step[0].app_label, step[0].name) in migrations]
    )
