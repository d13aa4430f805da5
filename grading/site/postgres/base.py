from collections.abc import Callable
from typing import Any

from django.db.backends.postgresql import base, operations

from agentcore.text import storable

_WRITERS = int.from_bytes(b"thrice")


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_cleaned, value))
    return storable(value) if isinstance(value, str) else value


def _without_nul(execute: Callable[..., Any], sql: str, params: Any, *rest: Any) -> Any:
    """PostgreSQL refuses a NUL in any text, and a student can put one almost anywhere."""
    return execute(sql, params and _cleaned(params), *rest)


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: Any) -> Any:
        return super().adapt_json_value(_cleaned(value), encoder)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(_without_nul)

    def set_autocommit(self, autocommit: bool, *arguments: Any, **options: Any) -> None:
        """Transactions take turns, while plain reads never wait.

        A grade rests on rows of many tables, so locks on rows would need an order that every
        action kept. This way no two can deadlock, or each miss what the other wrote.
        """
        super().set_autocommit(autocommit, *arguments, **options)
        if not autocommit:
            try:
                with self.cursor() as cursor:
                    cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WRITERS])
            except BaseException:
                self.close()
                raise
