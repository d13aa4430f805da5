"""Reads the YAML and JSON files that people type, with errors that name the file and the field."""

import difflib
import json
import posixpath
import re
from collections.abc import Collection, Iterator
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from agentcore.errors import InputError
from agentcore.limits import MB
from agentcore.text import printable, shorten

Model = TypeVar("Model", bound=BaseModel)
_MOST_PARTS, _DEEPEST = 10_000, 30
_SENTENCES, _NUMBER_SIGN = ("goal", "input", "title"), re.compile(r" #\d")
_JSON_WORD = re.compile(r"(?i)true|false|null|-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")


def _plain(text: str) -> str:
    if printable(text) != text:
        raise ValueError("must not hold control characters")
    return text


def _relative(path: str) -> str:
    path = path.replace("\\", "/")
    return posixpath.normpath(path) + "/" * path.endswith("/")


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, Field(max_length=8000), AfterValidator(_plain)]
RelativePath = Annotated[Text, Field(min_length=1, max_length=300), AfterValidator(_relative)]
Paths = Annotated[tuple[RelativePath, ...], Field(max_length=100), BeforeValidator(listed)]


class Document(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    pass


class _Unquoted(str):
    pass


def _whole(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("holds half of a character")
    return str(text)


def typed(value: Any) -> Any:
    """For a value that may be of any type: `30` is a number, and `"30"` and `030` are text."""

    def convert(part: Any, room: Iterator[int], depth: int = 0) -> Any:
        # Aliases can make a few lines of YAML stand for any amount.
        if next(room, None) is None or depth > _DEEPEST:
            raise ValueError(f"must hold at most {_MOST_PARTS:,} values, {_DEEPEST} deep")
        if isinstance(part, dict):
            return {_whole(key): convert(inner, room, depth + 1) for key, inner in part.items()}
        if isinstance(part, list):
            return [convert(inner, room, depth + 1) for inner in part]
        if isinstance(part, _Unquoted):
            return json.loads(part.lower()) if _JSON_WORD.fullmatch(part) else _whole(part)
        return _whole(part) if isinstance(part, str) else part

    return convert(value, iter(range(_MOST_PARTS)))


def _is_cut_at_a_number(node: Any) -> bool:
    """As in “Fix bug #12”, which nobody means as a comment."""
    is_plain = isinstance(node, yaml.ScalarNode) and not node.style
    return is_plain and bool(_NUMBER_SIGN.match(node.end_mark.buffer, node.end_mark.pointer))


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as typed (`id: 01` is not 1) and refuses a key that is given twice."""

    def construct_scalar(self, node: Any) -> Any:
        text = super().construct_scalar(node)
        if not node.style:
            return _Unquoted(text)
        # JSON's two escapes for one character stay two in YAML.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in _SENTENCES and _is_cut_at_a_number(value):
                    raise yaml.MarkedYAMLError(
                        problem=f"YAML would cut `{key.value}` off at the #",
                        problem_mark=value.end_mark,
                    )
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"`{key.value}` is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse(path: str, data: bytes) -> Any:
    if len(data) > MB:
        raise InputError(f"{path} is past the limit of 1 MB for a settings file.")
    try:
        if path.lower().endswith(".json"):
            return json.loads(data)
        return yaml.load(data, _TextLoader) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: {error.problem}. Indent with spaces, and put quotes around "
            "text that holds a colon or a #, or starts with *."
        ) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InputError(f"{path} cannot be read as text. Save it as UTF-8.") from None


def validate(model: type[Model], where: str, fields: Any) -> Model:
    if not isinstance(fields, dict):
        raise InputError(f"{where} must be a list of `name: value` lines.")
    given = {
        key.strip().lower(): value
        for key, value in fields.items()
        if value not in (None, "", "null", "~") or key.strip().lower() == "equals"
    }
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise InputError(
            *(f"{where}: {_explain(model, item)}" for item in error.errors()[:20])
        ) from None


def _explain(model: type[BaseModel], error: Any) -> str:
    message = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return f"{message}."
    field = str(error["loc"][0])
    if error["type"] == "missing":
        return f"`{field}` is missing."
    if error["type"] != "extra_forbidden":
        return f"`{field}`: {message}."
    return unknown(field, "field", [one.alias or name for name, one in model.model_fields.items()])


def unknown(name: str, what: str, known: Collection[str]) -> str:
    name = printable(shorten(name, 60))
    if near := difflib.get_close_matches(name, known, n=1, cutoff=0.7):
        return f"`{name}` is not a {what}. Did you mean `{near[0]}`?"
    return f"`{name}` is not a {what}. The {what}s are {', '.join(known)}."
