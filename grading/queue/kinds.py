"""What the dispatcher needs to know about a kind of work."""

from collections.abc import Coroutine, Sequence
from typing import Any, Protocol, TypeVar

from django.db.models import QuerySet

from grading.queue.executor import Executor
from grading.queue.models import Work

W = TypeVar("W", bound=Work)
R = TypeVar("R")


class Kind(Protocol[W, R]):
    model: type[W]

    def ready(self) -> QuerySet[W]:
        """The rows that may start now if they are queued."""

    def job(self, work: W, executor: Executor) -> Coroutine[Any, Any, R]:
        """Reads all that the job needs, since the job itself may not use the database."""

    def save(self, work: W, result: R) -> None: ...

    def save_fault(self, work: W, cause: str) -> None: ...

    def settle(self, ended: Sequence[W]) -> None:
        """Moves on whatever was waiting for this work, in the transaction that ended it."""

    def sweep(self) -> None:
        """Queues work that has come due."""
