"""Reads `file`, `json` and `sqlite` checks as JSON, and prints each one's problem after a `>`."""

import json
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

Check = dict[str, Any]


def show(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 120 else text[:119] + "…"


def same(found: Any, wanted: Any) -> bool:
    """As JSON means it: 30 is 30.0, and neither "30" nor true is a number."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        return found.keys() == wanted.keys() and all(same(found[key], wanted[key]) for key in found)
    if isinstance(found, list) and isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(same, found, wanted))
    return bool(found == wanted) and isinstance(found, bool) == isinstance(wanted, bool)


def file_problem(path: Path, check: Check) -> str:
    if not (check["contains"] or check["lacks"] or check["matches"]):
        return ""
    text = path.read_text("utf-8-sig", errors="replace")
    for part in check["contains"]:
        if part not in text:
            return f"{path} does not contain {show(part)}."
    for part in check["lacks"]:
        if part in text:
            return f"{path} contains {show(part)}."
    if not re.search(check["matches"], text, re.MULTILINE):
        return f"Nothing in {path} matches {show(check['matches'])}."
    return ""


def json_problem(path: Path, check: Check) -> str:
    value, key = json.loads(path.read_bytes()), check["key"]
    # A JSON Pointer, or names with dots between and positions in brackets.
    pointer = [name.replace("~1", "/").replace("~0", "~") for name in key.split("/")[1:]]
    dotted = re.findall(r"[^.\[\]]+", key.removeprefix("$."))
    is_name = isinstance(value, dict) and key in value
    for name in [key] if is_name else pointer if key.startswith("/") else dotted:
        try:
            value = value[int(name)] if isinstance(value, list) else value[name]
        except (LookupError, TypeError, ValueError):
            return f"{path} has no {key}."
    if same(value, check["equals"]):
        return ""
    return f"{f'{key} in ' if key else ''}{path} is {show(value)}, not {show(check['equals'])}."


def sqlite_problem(path: Path, check: Check) -> str:
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA query_only = ON")
        rows = [list(row) for row in database.execute(check["query"]).fetchmany(10_001)]
    # The rows, the one column, the one row or the one value.
    readings: list[Any] = [rows]
    if rows and len(rows[0]) == 1:
        readings.append([value for (value,) in rows])
    if len(rows) == 1:
        readings.append(rows[0][0] if len(rows[0]) == 1 else rows[0])
    if check["equals"] in readings:
        return ""
    return f"The query on {path} gives {show(readings[-1])}, not {show(check['equals'])}."


def problem(check: Check) -> str:
    path = Path(check["path"])
    examine = {"file": file_problem, "json": json_problem, "sqlite": sqlite_problem}[check["type"]]
    try:
        if check.get("absent") or check.get("exists") is False:
            return f"{path} should not be there." if path.exists() or path.is_symlink() else ""
        return examine(path, check) if path.exists() else f"{path} is not there."
    except (OSError, ValueError, RecursionError, sqlite3.Error) as error:
        return f"{path} cannot be read: {str(error)[:200]}."


if __name__ == "__main__":
    for one in json.load(sys.stdin):
        line = ">" + " ".join(problem(one).splitlines())
        print(line.encode(errors="replace").decode())
