"""A worker's loop: save what has finished, keep leases alive, sweep, and fill the free slots."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection, transaction

from agentcore.errors import InfraError
from agentcore.text import printable
from grading.judge.work import Judgements
from grading.mail.work import Letters
from grading.providers.work import ModelTests
from grading.publishing.work import Proofs
from grading.queue import leases
from grading.queue.executor import Executor
from grading.queue.kinds import Kind
from grading.queue.models import Work
from grading.results.work import Runs

logger = logging.getLogger(__name__)
KINDS: tuple[Kind[Any, Any], ...] = (ModelTests(), Letters(), Proofs(), Runs(), Judgements())
_SWEEP_SECONDS = 2
# Results that arrive within this long of each other share a transaction.
_GATHER_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class _Started:
    kind: Kind[Any, Any]
    work: Work
    outcome: Future[Any]


class Dispatcher:
    def __init__(self, woken: threading.Event) -> None:
        self._woken = woken
        self._executor = Executor()
        self._started: set[_Started] = set()
        self._swept_at = -math.inf
        self.interval = min(_SWEEP_SECONDS, settings.LEASE_SECONDS / 4)

    @property
    def idle(self) -> bool:
        return not self._started

    def step(self) -> None:
        if time.monotonic() - self._swept_at >= self.interval:
            self._sweep()
            self._swept_at = time.monotonic()
        self._save_finished()
        for kind in KINDS:
            if _guarded(kind.catch_up):
                self._woken.set()
            if (free := settings.WORKER_SLOTS - len(self._started)) > 0:
                for work in kind.claim(free, self._held(kind)):
                    self._start(kind, work)
            self._give_way(kind)

    def close(self) -> None:
        """Keeps what has finished, and hands the rest back for another worker."""
        try:
            self._save_finished()
        finally:
            self._executor.close()
        with transaction.atomic():
            for started in self._started:
                leases.give_back(started.work)
                started.kind.interrupted(started.work)

    def _held(self, kind: Kind[Any, Any]) -> list[Work]:
        return [started.work for started in self._started if started.kind is kind]

    def _give_way(self, kind: Kind[Any, Any]) -> None:
        unwanted = kind.in_the_way(self._held(kind))
        for started in [one for one in self._started if one.work in unwanted]:
            if started.outcome.cancel():
                self._started.remove(started)
                leases.give_back(started.work)

    def _sweep(self) -> None:
        for kind in KINDS:
            if held := self._held(kind):
                leases.renew(kind.model, held)
            with transaction.atomic():
                for work in (lost := leases.expire(kind.model)):
                    kind.interrupted(work)
                _settle(kind, lost)
            _guarded(kind.sweep)

    def _start(self, kind: Kind[Any, Any], work: Work) -> None:
        try:
            outcome = self._executor.submit(kind.job(work, self._executor))
        except Exception as error:
            outcome = Future()
            outcome.set_exception(error)
        self._started.add(_Started(kind, work, outcome))
        outcome.add_done_callback(lambda _: self._woken.set())

    def _save_finished(self) -> None:
        finished = [started for started in self._started if started.outcome.done()]
        if not finished:
            return
        with transaction.atomic():
            for started in finished:
                _save(started)
            for kind in KINDS:
                _settle(kind, [started.work for started in finished if started.kind is kind])
        # Only now: if the database refused them, the results are saved on a later step.
        self._started.difference_update(finished)


def _guarded(chore: Callable[[], bool | None]) -> bool | None:
    try:
        return chore()
    except OperationalError:
        raise
    except Exception:
        logger.exception("A chore failed, and the other work goes on")
        return None


def _save(started: _Started) -> None:
    """One result that cannot be saved is that work's fault, and must not block the rest."""
    try:
        with transaction.atomic():
            started.kind.save(started.work, started.outcome.result())
    except OperationalError:
        raise
    except Exception as error:
        if not isinstance(error, InfraError):
            logger.exception("%r failed", started.work)
        started.kind.save_fault(started.work, printable(str(error) or type(error).__name__))


def _settle(kind: Kind[Any, Any], ended: list[Work]) -> None:
    try:
        with transaction.atomic():
            kind.settle(ended)
    except OperationalError:
        raise
    except Exception:
        if len(ended) == 1:
            logger.exception("What waits for %r cannot go on", ended[0])
            return
        for work in ended:
            _settle(kind, [work])


class DispatcherThread(threading.Thread):
    def __init__(self, woken: threading.Event) -> None:
        super().__init__(name="dispatcher", daemon=True)
        self._woken = woken
        self._stopping = False
        self._dispatcher = Dispatcher(woken)

    def run(self) -> None:
        while not self._stopping:
            self._woken.clear()
            try:
                self._dispatcher.step()
            except Exception:
                logger.exception("The dispatcher will try again")
                connection.close()
                time.sleep(self._dispatcher.interval)
            time.sleep(_GATHER_SECONDS)
            self._woken.wait(self._dispatcher.interval)
        self._dispatcher.close()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()
        if self.is_alive():
            self.join()

    terminate = stop
