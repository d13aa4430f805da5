"""Files that a page hands over."""

import io
from collections.abc import Iterable, Sequence

from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from courses.sheets.cells import Cell, csv_lines


def file_name(title: str, ending: str) -> str:
    return f"{slugify(title)[:80] or 'download'}.{ending}"


def download(title: str, ending: str, data: bytes) -> FileResponse:
    return FileResponse(io.BytesIO(data), as_attachment=True, filename=file_name(title, ending))


def attachment(title: str, ending: str) -> dict[str, str]:
    """The headers of a download that is not a `FileResponse`."""
    return {"Content-Disposition": content_disposition_header(True, file_name(title, ending)) or ""}


def csv_bytes(rows: Iterable[Sequence[Cell]]) -> bytes:
    # Without the byte-order mark, Excel misreads accents.
    return "".join(csv_lines(rows)).encode("utf-8-sig")


def csv_response(title: str, rows: Iterable[Sequence[Cell]]) -> HttpResponse:
    headers = attachment(title, "csv")
    return HttpResponse(csv_bytes(rows), "text/csv; charset=utf-8", headers=headers)
