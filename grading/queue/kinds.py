"""What the dispatcher needs to know about a kind of work."""

from abc import ABC, abstractmethod
from collections.abc import Coroutine, Sequence
from typing import Any, Generic, TypeVar

from grading.queue.executor import Executor
from grading.queue.models import Work

W = TypeVar("W", bound=Work)
R = TypeVar("R")


class Kind(ABC, Generic[W, R]):
    model: type[W]

    @abstractmethod
    def claim(self, free: int, held: Sequence[W]) -> list[W]:
        """Leases up to `free` rows that may start now. This worker has `held` already."""

    @abstractmethod
    def job(self, work: W, executor: Executor) -> Coroutine[Any, Any, R]:
        """Reads all that the job needs, since the job itself may not use the database."""

    @abstractmethod
    def save(self, work: W, result: R) -> None: ...

    @abstractmethod
    def save_fault(self, work: W, cause: str) -> None: ...

    def in_the_way(self, held: Sequence[W]) -> list[W]:
        """Those that should stop now, and be queued again."""
        return []

    def interrupted(self, work: W) -> None:
        """It was stopped part-way: here, or by a worker that then fell silent."""
        return

    def settle(self, ended: Sequence[W]) -> None:
        """Moves on whatever was waiting for this work, in the transaction that ended it."""
        return

    def sweep(self) -> None:
        """Queues work that has come due."""
        return

    def catch_up(self, idle: bool = False) -> bool:
        """Does a little of what was too much for a request, and says whether there is more."""
        return False
