"""What goes into the sandbox and what comes out."""

import asyncio
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from agentcore.limits import RunLimits
from agentcore.runtimes import Packages
from agentcore.trees import Tree

GATEWAY_PORT = 8787


class Service(Protocol):
    """What answers on the program's one port."""

    stop: asyncio.Event  # set to end the program

    @property
    def busy(self) -> bool:
        """Whether the program is waiting for us, which is not its own time."""

    @property
    def settled(self) -> bool:
        """Whether the model has had its last word."""

    def serve(self, listener: socket.socket) -> AbstractAsyncContextManager[None]: ...


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    work: Tree  # the working folder
    folders: Mapping[str, Tree]  # read-only, by mount point, of those that `jail` makes
    limits: RunLimits
    environment: Mapping[str, str] = field(default_factory=dict)
    stdin: bytes = b""
    service: Service | None = None
    keep_work: bool = False
    last_input: bytes = b""  # typed once the program waits for it
    open_folder: str | None = None  # one of `folders` that may take new files
    packages: Packages = field(default_factory=Packages)
    needs_node: bool = False
    on_placed: Callable[[str], None] | None = None  # is told the working folder, if it is not /work
    # With this, `work` is the top of the file system, and this is the working folder in it.
    rooted_in: str | None = None


class Exceeded(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    DISK = "disk"


@dataclass(frozen=True)
class Result:
    exit_code: int  # negative for a signal
    output: str
    seconds: float  # the program's own time
    exceeded: Exceeded | None
    work: Tree | None  # absent unless it was asked for and is within the disk limit


class Runner(Protocol):
    async def run(self, job: Job) -> Result: ...
