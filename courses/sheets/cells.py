"""Rows of text, from and to CSV and xlsx."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from agentcore.errors import InputError
from agentcore.limits import MB
from agentcore.text import decoded, printable

MOST_PEOPLE = 20_000
LARGEST_MB = 20
_MOST_ROWS, _MOST_COLUMNS = 3 * MOST_PEOPLE, 1000
# Also inside a text, where a spreadsheet that parts cells otherwise would start one.
_FORMULA = re.compile(
    r"(?:^|(?<=[;,\t]))(?= {0,99}(?:[=@]|[-+](?!$|[0-9.,]+$)))|^(?=\s)(?=\s*[=@+\t\r-])"
)

Cell = str | int | float | None


@dataclass(frozen=True)
class Sheet:
    rows: list[list[str]]
    separator: str = ","
    name: str = ""  # in a workbook


def readings(name: str, data: bytes) -> Iterator[Sheet]:
    """Each sheet of a workbook, or a text file as each separator would split it."""
    if len(data) > LARGEST_MB * MB:
        raise InputError(f"{name} is past the limit of {LARGEST_MB} MB.")
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise InputError(f"{name} is in a format that cannot be read. Save it as .xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        yield from _workbook(name, data)
        return
    text = re.sub(r"(?m)^```\w*\s*$", "", decoded(name, data))  # as copied from a chat
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            yield Sheet(_bounded(name, rows), separator)
        except csv.Error as error:
            raise InputError(f"{name}, line {rows.line_num}: {error}. Check its quotes.") from None


def _bounded(name: str, rows: Iterable[list[str]]) -> list[list[str]]:
    taken = list(islice(rows, _MOST_ROWS + 1))
    if len(taken) > _MOST_ROWS and any(map(any, taken[-MOST_PEOPLE:])):
        raise InputError(f"{name} has too many rows. The limit is {MOST_PEOPLE:,} people.")
    return taken


def _workbook(name: str, data: bytes) -> list[Sheet]:
    import openpyxl

    try:
        if sum(one.file_size for one in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 100 * MB:
            raise InputError(f"{name} unpacks to more than 100 MB. Save the list alone, as CSV.")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = []
        for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
            sheet.reset_dimensions()  # Some programs state them wrongly.
            rows = ([_text(cell) for cell in row[:_MOST_COLUMNS]] for row in sheet.iter_rows())
            sheets.append(Sheet(_bounded(name, rows), name=sheet.title))
    except InputError:
        raise
    except Exception:  # The library raises whatever its parsers do.
        raise InputError(f"{name} cannot be read as a workbook. Save it as .xlsx or CSV.") from None
    return sheets


def _text(cell: Any) -> str:
    """As the spreadsheet shows it, where an id's zeros may be only a format."""
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def csv_lines(
    rows: Iterable[Sequence[Cell]], separator: str = ",", **options: Any
) -> Iterator[str]:
    """Text that a spreadsheet would take for a formula gets the apostrophe that marks text."""
    writer = csv.writer(line := io.StringIO(), delimiter=separator, **options)
    as_text = lru_cache(4096)(partial(_FORMULA.sub, "'"))
    for row in rows:
        writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row])
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def workbook_of(rows: Iterable[Sequence[Cell]]) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Grades")
    sheet.freeze_panes = "B2"

    def typed(value: Cell) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, re.sub("[\ufffe\uffff]", "", printable(value)))
        cell.data_type = "s"
        return cell

    for row in rows:
        sheet.append(list(map(typed, row)))
    book.save(saved := io.BytesIO())
    return saved.getvalue()
