"""Reading a whole class's rows, where Django's conversions would cost more than the query."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet


def plain_rows(rows: "QuerySet[Any, Any]") -> list[tuple[Any, ...]]:
    """Of a `values_list`, as the driver gives them: JSON is text, and a truth may be 0 or 1."""
    try:
        sql, values = rows.query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())
