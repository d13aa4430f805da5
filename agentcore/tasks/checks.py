"""The checks that a task lists by `type`, beside or instead of a script."""

import posixpath
import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from agentcore import documents
from agentcore.documents import Document, Paths, RelativePath, Text
from agentcore.errors import InputError
from agentcore.text import shorten
from agentcore.trees import Tree

_MOST_CHECKS = 50
_TEST_FILE = re.compile(r"test.*\.py|.*_tests?\.py", re.IGNORECASE)


def _inside(path: str) -> str:
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError("must be a path inside the task's folder")
    return path


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression ({error})") from None
    return text


Place = Annotated[RelativePath, AfterValidator(_inside)]
Texts = Annotated[tuple[Text, ...], Field(max_length=100), BeforeValidator(documents.listed)]
Value = Annotated[JsonValue, BeforeValidator(documents.typed)]


class _Check(Document, frozen=True, serialize_by_alias=True):
    name: Annotated[Text, Field(max_length=100)] = ""
    weight: Annotated[float, Field(ge=0, le=1e6)] | None = None


class FileCheck(_Check, frozen=True):
    type: Literal["file"]
    path: Place
    exists: bool | None = None
    absent: bool | None = None
    contains: Texts = ()
    lacks: Texts = ()
    matches: Annotated[Text, AfterValidator(_pattern)] = ""

    @property
    def subject(self) -> str:
        return self.path

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        wanted = self.exists or self.absent is False or self.contains or self.lacks or self.matches
        if wanted and (self.absent or self.exists is False):
            raise ValueError(f"{self.path} cannot be both absent and there")
        return self


class JsonCheck(_Check, frozen=True):
    type: Literal["json"]
    path: Place
    key: Text = ""
    equals: Value

    @property
    def subject(self) -> str:
        return f"{self.path} {self.key}".strip()


class SqliteCheck(_Check, frozen=True):
    type: Literal["sqlite"]
    path: Place
    query: Text
    equals: Value

    @property
    def subject(self) -> str:
        return self.path


class TestsCheck(_Check, frozen=True):
    type: Literal["tests"]
    files: Paths = ()

    @property
    def subject(self) -> str:
        return ", ".join(map(posixpath.basename, self.files))


class ToolsCheck(_Check, frozen=True):
    type: Literal["tools"]
    forbidden: Texts = ()
    required: Texts = ()

    @property
    def subject(self) -> str:
        return ", ".join(self.forbidden + self.required)

    @model_validator(mode="after")
    def _names_a_tool(self) -> Self:
        if not self.subject:
            raise ValueError("give `forbidden` or `required`")
        return self


class Sentence(_Check, frozen=True):
    """For a person to judge."""

    type: Literal["state", "rubric"]
    subject: Annotated[Text, Field(alias="assert", pattern=r"\S")]


StateCheck = FileCheck | JsonCheck | SqliteCheck
AnyCheck = StateCheck | TestsCheck | ToolsCheck | Sentence
Check = Annotated[AnyCheck, Field(discriminator="type")]
_BY_TYPE = {
    name: model
    for model in get_args(AnyCheck)
    for name in get_args(model.model_fields["type"].annotation)
}


def name_of(check: AnyCheck) -> str:
    return check.name or shorten(f"{check.type}: {check.subject}", 100)


def test_files(tree: Tree) -> list[str]:
    return [path for path in sorted(tree) if _TEST_FILE.fullmatch(posixpath.basename(path))]


def read_checks(where: str, given: Any, check_files: Tree) -> tuple[AnyCheck, ...]:
    entries = given if isinstance(given, list) else [given] * bool(given)
    if len(entries) > _MOST_CHECKS:
        raise InputError(f"{where}: {len(entries)} checks are past the limit of {_MOST_CHECKS}.")
    checks, problems = [], []
    for number, fields in enumerate(entries, 1):
        try:
            checks.append(_read(f"{where}, check {number}", fields, check_files))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return tuple(checks)


def _read(where: str, fields: Any, check_files: Tree) -> AnyCheck:
    pairs = fields.items() if isinstance(fields, dict) else ()
    fields = {name.strip().lower(): value for name, value in pairs}
    if not isinstance(kind := fields.get("type"), str):
        raise InputError(f"{where}: `type` is missing. The types are {', '.join(_BY_TYPE)}.")
    if (kind := kind.strip().lower()) not in _BY_TYPE:
        raise InputError(f"{where}: {documents.unknown(kind, 'type', _BY_TYPE)}")
    check: AnyCheck = documents.validate(_BY_TYPE[kind], where, fields | {"type": kind})
    if not isinstance(check, TestsCheck):
        return check
    named = [path if path in check_files else f"checks/{path}" for path in check.files]
    if missing := [path for path in named if path not in check_files]:
        raise InputError(f"{where}: there is no {missing[0]} beside the task's file.")
    if not (files := named or test_files(check_files)):
        raise InputError(f"{where}: there are no test_*.py files in checks/.")
    return check.model_copy(update={"files": tuple(files)})
