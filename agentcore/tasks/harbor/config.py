"""The fields of `task.toml` that bear on a verdict. Like Harbor, this passes over unknown ones."""

import re
import tomllib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from agentcore.documents import Text
from agentcore.errors import InputError
from agentcore.text import printable


def _only(*harmless: object, why: str = "needs a container") -> AfterValidator:
    def check(value: object) -> object:
        if value and (value.lower() if isinstance(value, str) else value) not in harmless:
            raise ValueError(f"{why}. Remove it, or run this task with Harbor")
        return value

    return AfterValidator(check)


def _without_host(value: str) -> str:
    if not (asked := re.fullmatch(r"\$\{([^}:]+)(?::-(.*))?\}", value)):
        return value
    if asked[2] is None:
        raise ValueError("asks for a variable of the host's, which no task is given. Give a value")
    return asked[2]


Unsupported = Annotated[Any, _only()]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Variables = Annotated[
    dict[
        Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=200)],
        Annotated[Text, AfterValidator(_without_host)],
    ],
    Field(max_length=100),
]


class _Networked(BaseModel, frozen=True):
    network_mode: Annotated[Any, _only("public", "no-network", why="needs a network")] = None


class Environment(_Networked, frozen=True):
    docker_image: Text = ""
    workdir: Text = ""
    os: Annotated[Any, _only("linux")] = None
    env: Annotated[Any, _only(why="would change the agent's own surroundings")] = None
    gpus: Unsupported = None
    tpu: Unsupported = None
    mcp_servers: Unsupported = None
    skills_dir: Unsupported = None
    healthcheck: Unsupported = None


class Phase(_Networked, frozen=True):
    timeout_sec: Seconds | None = None
    user: Annotated[Any, _only("root", "0")] = None


class Verifier(Phase, frozen=True):
    timeout_sec: Seconds | None = 600
    env: Variables = {}
    environment_mode: Literal["shared", "separate"] | None = None
    environment: Environment | None = None
    collect: Unsupported = None

    @property
    def separate(self) -> bool:
        return self.environment_mode == "separate" or self.environment is not None


class Solution(BaseModel, frozen=True):
    env: Variables = {}


class Artifact(BaseModel, frozen=True):
    source: Text
    exclude: list[str] = []
    service: Annotated[Any, _only("main")] = None


def _as_table(artifact: object) -> object:
    return {"source": artifact} if isinstance(artifact, str) else artifact


class Config(BaseModel, frozen=True):
    agent: Phase = Phase()
    verifier: Verifier = Verifier()
    environment: Environment = Environment()
    solution: Solution = Solution()
    artifacts: list[Annotated[Artifact, BeforeValidator(_as_table)]] = []
    steps: Annotated[Any, _only(why="makes several tasks of one, which Thrice cannot run")] = None


def read_config(path: str, text: str) -> Config:
    try:
        return Config.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise InputError(*(_explain(path, item) for item in error.errors()[:20])) from None
    except (ValueError, RecursionError) as error:
        raise InputError(printable(f"{path} is not valid TOML: {error}.")) from None


def _explain(path: str, error: Any) -> str:
    field = ".".join(map(str, error["loc"]))[:200]
    said = error["msg"]
    said = said.removeprefix("Value error,") if error["type"] == "value_error" else f": {said}"
    return printable(f"{path}: `{field}`{said}.")
