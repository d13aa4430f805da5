"""What goes into the sandbox and what comes out."""

import asyncio
import socket
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from agentcore.limits import RunLimits
from agentcore.trees import Tree

GATEWAY_PORT = 8787


class Service(Protocol):
    """What answers on the program's one port."""

    stop: asyncio.Event  # set to end the program

    @property
    def busy(self) -> bool:
        """Whether the program is waiting for us, which is not its own time."""

    def serve(self, listener: socket.socket) -> AbstractAsyncContextManager[None]: ...


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    work: Tree  # the working folder
    read_only: Mapping[str, Tree]  # by mount point: /agent, /check, /start or /reply
    limits: RunLimits
    environment: Mapping[str, str] = field(default_factory=dict)
    stdin: bytes = b""
    service: Service | None = None
    keep_work: bool = False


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
