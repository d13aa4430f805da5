"""Rows as JSON Lines, with every value exact. Django's own serializer drops microseconds."""

import base64
import json
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.db import connections
from django.db.models import Field, JSONField, Model, TextField
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

from grading.backups import databases

_BATCH_BYTES = 2**20


def _as_text(value: object) -> str:
    """In the form that the value's field reads back with `to_python`."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return duration_iso_string(value) if isinstance(value, timedelta) else str(value)


_encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode


def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    own = (one for one in model._meta.local_fields if one.concrete and not one.generated)
    return {str(field.column): field for field in own}


def dump(model: type[Model]) -> Iterator[tuple[int, bytes]]:
    """Batches, each with its number of rows."""
    fields = _fields(model)
    # A document is kept as its text, in which JSON's null differs from SQL's.
    wanted = [
        Cast(field.attname, TextField()) if isinstance(field, JSONField) else field.attname
        for field in fields.values()
    ]
    heading = _encode(list(fields))
    lines, size = [], 0
    for row in model._base_manager.order_by("pk").values_list(*wanted).iterator(100):
        lines.append(_encode(row))
        if (size := size + len(lines[-1])) >= _BATCH_BYTES:
            yield len(lines), "\n".join([heading, *lines]).encode()
            lines, size = [], 0
    if lines:
        yield len(lines), "\n".join([heading, *lines]).encode()


def _reader(field: "Field[Any, Any]") -> Callable[[str], Any]:
    connection = connections["default"]
    if isinstance(field, JSONField):
        return lambda text: connection.ops.adapt_json_value(json.loads(text), None)
    return lru_cache(256)(lambda text: field.get_db_prep_save(field.to_python(text), connection))


def load(model: type[Model], batch: bytes) -> int:
    columns, *rows = map(json.loads, batch.decode().split("\n"))
    fields = _fields(model)
    readers = [_reader(fields[column]) for column in columns]
    values = (
        [read(one) if isinstance(one, str) else one for read, one in zip(readers, row, strict=True)]
        for row in rows
    )
    databases.insert(model._meta.db_table, columns, values)
    return len(rows)
