"""Writes a run log on this machine as an Inspect log, with the transcripts that lie beside it."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from agentcore.errors import InputError
from agentcore.reports.inspect_logs.writing import Sampled, write_inspect_log
from agentcore.reports.runlog import RunLine
from agentcore.runs.records import RunRecord


def save_inspect_log(lines: Sequence[RunLine], source: Path, folder: Path) -> Path:
    results = (source if source.is_dir() else source.parent).resolve()
    runs = [Sampled(line, _record(results, line.transcript)) for line in lines]
    created = datetime.fromtimestamp(source.stat().st_mtime, UTC)
    log = write_inspect_log(source.resolve().stem, created, runs, about={})
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / log.name).write_bytes(log.data)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    return folder / log.name


def _record(results: Path, name: str | None) -> RunRecord | None:
    """In a log that another program wrote, `transcript` may be anything."""
    with suppress(OSError, ValueError):
        if name and (path := (results / name).resolve()).is_relative_to(results) and path.is_file():
            return RunRecord.model_validate_json(path.read_bytes())
    return None
