"""Opens either form of an Inspect log, and keeps only the fields that a report needs."""

import io
import json
import sys
import zlib
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.reports.runlog import Count
from agentcore.text import printable

Model = TypeVar("Model", bound=BaseModel)
Id = Annotated[str, Field(pattern=r"\S")]
Epoch = Annotated[int, Field(ge=1, le=10_000)]


class _Part(BaseModel, frozen=True, coerce_numbers_to_str=True):
    pass


class Score(_Part, frozen=True):
    value: Any
    explanation: str | None = None


class Said(_Part, frozen=True):
    role: str
    source: str | None = None
    tool_calls: list[Any] | None = None


class Usage(_Part, frozen=True):
    input_tokens: Count = 0
    output_tokens: Count = 0
    input_tokens_cache_read: Count | None = None
    input_tokens_cache_write: Count | None = None


class Fault(_Part, frozen=True):
    message: str = ""


class Limit(_Part, frozen=True):
    type: str


class Sample(_Part, frozen=True):
    id: Id
    epoch: Epoch
    scores: dict[str, Score] | None = None
    messages: list[Said] = []
    model_usage: dict[str, Usage] = {}
    metadata: dict[str, Any] | None = None
    error: Fault | None = None
    limit: Limit | None = None
    invalidation: Any = None


class Dataset(_Part, frozen=True):
    sample_ids: list[Id] | None = None


class Config(_Part, frozen=True):
    epochs: Epoch | None = None


class Spec(_Part, frozen=True):
    model: str
    dataset: Dataset
    config: Config
    metadata: dict[str, Any] | None = None


class Results(_Part, frozen=True):
    total_samples: int = 0


class Log(_Part, frozen=True):
    version: Annotated[int, Field(ge=2, le=2)] = 2
    status: str = "started"
    eval: Spec
    results: Results | None = None
    samples: list[Sample] | None = None


def open_log(path: str, data: bytes, limits: UploadLimits) -> Log:
    return _archive(path, data, limits) if data.startswith(b"PK") else _parsed(Log, path, data)


def _parsed(model: type[Model], where: str, data: bytes) -> Model:
    try:
        return model.model_validate(json.loads(data))
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        problem = f"`{field}`: {first['msg']}. Write it again with `inspect log convert`"
    except (ValueError, RecursionError) as error:
        problem = f"{error}. It may be cut short, or hold more than one log"
    raise InputError(printable(f"{where} cannot be read as an Inspect log. {problem}."))


def _archive(path: str, data: bytes, limits: UploadLimits) -> Log:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    def member(model: type[Model], name: str) -> Model:
        if (size := archive.getinfo(name).file_size) > limits.unpacked_mb * MB:
            raise InputError(
                f"{path}: {printable(name)} is past the limit of {limits.unpacked_mb} MB."
            )
        with archive.open(name) as content:
            return _parsed(model, f"{path}, {name},", content.read(size))

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # A sample that was run again is there twice, and its name gives the later one.
            names = dict.fromkeys(archive.namelist())
            headers = [name for name in ("header.json", "_journal/start.json") if name in names]
            if not headers:
                raise InputError(
                    f"{path} is a zip, but no Inspect log. Unpack it and name one log, or save a "
                    "spreadsheet as CSV."
                )
            own = (name for name in names if name.startswith("samples/") and name.endswith(".json"))
            samples = [member(Sample, name) for name in own]
            return member(Log, headers[0]).model_copy(update={"samples": samples})
    except (
        zipfile.BadZipFile,
        ZstdError,
        zlib.error,
        EOFError,
        OSError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InputError(
            printable(f"{path} is damaged, or is not a run log ({error}). Copy it again.")
        ) from None
