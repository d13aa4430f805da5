"""The run log: one line for each attempt, as JSON Lines or CSV."""

import csv
import difflib
import io
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.outcomes import Outcome
from agentcore.text import decoded, printable, shorten

LOG = "runs.jsonl"
_REQUIRED = ("task", "trial", "outcome")
_SPELLINGS = {
    **dict.fromkeys(("passed", "true", "1", "yes"), Outcome.PASS),
    **dict.fromkeys(("failed", "false", "0", "no"), Outcome.FAIL),
}


Count = Annotated[int, Field(ge=0, le=10**12)]
_COUNTS = ("steps", "tool_calls", "tokens_in", "tokens_out")
_TYPED = (*_REQUIRED, *_COUNTS, "cause", "failed_check", "task_hash")
_NO_NUMBER = ("n/a", "na", "nan", "none", "null", "_")


@lru_cache(256)
def _meant(names: tuple[str, ...]) -> str:
    """Other columns are the log's own business, unless one is a slip for a field that it lacks."""
    for name in (name for name in names if name not in RunLine.model_fields):
        lacking = [one for one in _TYPED if one not in names and abs(len(one) - len(name)) <= 1]
        if near := difflib.get_close_matches(name, lacking, n=1, cutoff=0.75):
            return f"`{printable(name)}` is not a field. Did you mean `{near[0]}`?"
    return ""


def _name(text: object) -> str:
    return re.sub(r"[\s-]+", "_", str(text).strip().lower())


def _outcome(value: object) -> str:
    return _SPELLINGS.get(_name(value), _name(value))


class RunLine(BaseModel, frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True):
    task: Annotated[str, Field(min_length=1)]
    task_hash: str | None = None
    kind: str | None = None
    trial: Annotated[int, Field(ge=1, le=10_000)]
    outcome: Annotated[Outcome, BeforeValidator(_outcome)]
    steps: Count | None = None
    tool_calls: Count | None = None
    tokens_in: Count | None = None
    tokens_out: Count | None = None
    failed_check: str | None = None
    credit: Annotated[float, Field(ge=0, le=1)] | None = None
    transcript: str | None = None
    cause: str | None = None  # a person's diagnosis
    reason: str | None = None  # ours
    detail: str | None = None
    advice: str | None = None
    versions: dict[str, str] | None = None


def read_log(path: Path, limits: UploadLimits, scorer: str | None = None) -> list[RunLine]:
    """The last line of each trial, from our log or Inspect's, or from a results folder."""
    path = path / LOG if path.is_dir() else path
    try:
        if path.stat().st_size > limits.upload_mb * MB:
            raise InputError(f"{path} is past the limit of {limits.upload_mb} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None

    if data.startswith(b"PK\3\4") or _is_inspects(data):
        from agentcore.reports.inspect_logs.reading import read_inspect_log

        return read_inspect_log(str(path), data, scorer, limits)

    latest: dict[tuple[str, int], tuple[int, RunLine]] = {}
    for number, line in numbered_lines(str(path), data):
        earlier = latest.get((line.task, line.trial))
        if earlier and earlier[1].outcome is not Outcome.INFRA_ERROR:
            raise InputError(
                f"{path}, line {number}: trial {line.trial} of {printable(line.task)} is on line "
                f"{earlier[0]} already. Only an infra_error may be tried again."
            )
        latest[line.task, line.trial] = number, line
    return [line for _, line in latest.values()]


def _is_inspects(data: bytes) -> bool:
    """Whatever its encoding, and even if it is cut short."""
    plain = data.replace(b"\0", b"")
    if not re.match(rb"\W*\{", plain[:100]) or not re.search(rb'"eval"\s*:\s*\{', plain):
        return False
    first = plain.lstrip().partition(b"\n")[0]
    return b'"outcome"' not in first or b'"samples"' in first


def numbered_lines(path: str, data: bytes) -> list[tuple[int, RunLine]]:
    text = decoded(path, data)
    rows = _json_rows(text, path) if text.lstrip().startswith("{") else _csv_rows(text, path)
    if not (lines := [(number, _line(row, f"{path}, line {number}")) for number, row in rows]):
        raise InputError(f"{path} holds no runs.")
    return lines


def _line(row: dict[str, Any], where: str) -> RunLine:
    row = {_name(key): value for key, value in row.items()}
    if slip := _meant(tuple(row)):
        raise InputError(f"{where}: {slip}")
    try:
        return RunLine.model_validate(
            {
                name: value
                for name, value in row.items()
                if str(value).strip() and not (name in _COUNTS and _name(value) in _NO_NUMBER)
            }
        )
    except ValidationError as error:
        first = error.errors()[0]
        field = first["loc"][0]
        if first["type"] == "missing":
            raise InputError(f"{where}: `{field}` is missing.") from None
        given = printable(shorten(str(first["input"]), 60))
        rule = "Trials are whole numbers from 1" if field == "trial" else first["msg"]
        raise InputError(f"{where}: `{field}` is “{given}”. {rule}.") from None


def _json_rows(text: str, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"{path}, line {number}: each line must be one whole JSON object.")
        yield number, row


def _is_header(row: list[str]) -> bool:
    names = tuple(map(_name, row))
    return len({*names} & {*_REQUIRED}) + bool(len(names) < 100 and _meant(names)) >= len(_REQUIRED)


def _csv_rows(text: str, path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The header is the first row that names the required columns, and shows the separator."""
    try:
        for separator in ",;\t|":
            rows = csv.reader(
                io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
            )
            starts = islice(rows, 20)
            header = next((row for row in starts if _is_header(row)), None)
            if not header:
                continue
            for row in rows:
                if any(cell.strip() for cell in row[len(header) :]):
                    raise InputError(
                        f"{path}, line {rows.line_num}: there are more values than columns. "
                        f"Put quotes around text that holds “{separator}”."
                    )
                if any(cell.strip() for cell in row):
                    yield rows.line_num, dict(zip(header, row, strict=False))
            return
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}.") from None
    named = set(re.findall(r"\w+", text[:2000].lower().lstrip().partition("\n")[0]))
    if len(missing := [name for name in _REQUIRED if name not in named]) == 1:
        raise InputError(f"{path} has no column named `{missing[0]}`, which a run log needs.")
    raise InputError(
        f"{path} is not a run log. Give JSON Lines, or CSV with columns task, trial and outcome."
    )
