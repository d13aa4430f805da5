"""An assignment's extra packages. They are names in a registry, never URLs, paths or options."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

HERE = Path(__file__).parent
_PYPI = re.compile(
    r"[A-Za-z0-9][\w.-]*(\[[\w,. -]+\])?( ?(==|>=|<=|~=|!=|<|>) ?\d[\w.*+!]*,?)*", re.ASCII
)
_NPM = re.compile(r"(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*(@[\^~]?\d[\w.+-]*)?", re.ASCII)
_FILE_ENDINGS = (".whl", ".zip", ".tar", ".tgz", ".gz")


def _named(pattern: re.Pattern[str], example: str) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) > 200 or not pattern.fullmatch(text) or text.endswith(_FILE_ENDINGS):
            raise ValueError(f"“{text[:60]}” is not a package name, such as {example}")
        return text

    return AfterValidator(check)


def _pin(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+==[\w.+!]+( ; [\w '\"().<>=!*-]+)?", text, re.ASCII):
        raise ValueError("a pin must look like name==1.0")
    return text


PypiName = Annotated[str, _named(_PYPI, "smolagents or rich>=13")]
NpmName = Annotated[str, _named(_NPM, "zod or ai@5")]


@cache
def _shipped_python() -> tuple[str, ...]:
    return tuple((HERE / "python.in").read_text().split())


@cache
def _shipped_node() -> tuple[str, ...]:
    return tuple(json.loads((HERE / "node" / "package.json").read_text())["dependencies"])


class Packages(BaseModel, frozen=True, extra="forbid"):
    pypi: Annotated[tuple[PypiName, ...], Field(max_length=50)] = ()
    npm: Annotated[tuple[NpmName, ...], Field(max_length=50)] = ()
    # The versions that those came to, so that every worker and student installs the same.
    pypi_pins: tuple[Annotated[str, AfterValidator(_pin)], ...] = ()
    npm_pins: tuple[NpmName, ...] = ()

    @property
    def python_names(self) -> list[str]:
        return sorted({*_shipped_python(), *self.pypi})

    @property
    def node_names(self) -> list[str]:
        return sorted({*_shipped_node(), *self.npm})
