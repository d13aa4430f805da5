"""Brings a site's database up to this code."""

from contextlib import nullcontext
from typing import Any

from django.core.management import call_command
from django.core.management.commands.migrate import Command
from django.db import connection, transaction


class _Migrate(Command):
    def migration_progress_callback(self, action: str, *_: Any, **__: Any) -> None:
        # PostgreSQL alters no table in which an earlier migration's rows have checks pending.
        if action == "apply_success" and connection.in_atomic_block:
            connection.check_constraints()


def migrate() -> None:
    # In one transaction, machines that start together take turns. SQLite cannot do that.
    with nullcontext() if connection.vendor == "sqlite" else transaction.atomic():
        call_command(_Migrate(), verbosity=0)
