"""A worker's loop: save what has finished, keep leases alive, sweep, and fill the free slots."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection, transaction

from agentcore.errors import InfraError
from agentcore.sandbox.watch import Demand
from agentcore.text import printable
from courses.files import StorageDown
from grading.judge.work import Judgements
from grading.lti.work import Passbacks
from grading.mail.work import Letters
from grading.providers.work import ModelTests
from grading.publishing.work import Proofs
from grading.queue import leases, machine
from grading.queue.executor import Executor
from grading.queue.kinds import Kind
from grading.queue.models import Work
from grading.results.models import Run
from grading.results.work import Runs

logger = logging.getLogger(__name__)
KINDS: tuple[Kind[Any, Any], ...] = (
    ModelTests(),
    Letters(),
    Proofs(),
    Runs(),
    Judgements(),
    Passbacks(),
)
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
        self._swept_at = self._asked_at = self._reported_at = -math.inf
        self.interval = min(_SWEEP_SECONDS, settings.LEASE_SECONDS / 4)

    @property
    def idle(self) -> bool:
        return not self._started

    def step(self) -> None:
        if time.monotonic() - self._swept_at >= self.interval:
            self._sweep()
        self._save_finished()
        # While runs keep it stepping, the rarer kinds are asked for less often.
        is_time = self.idle or time.monotonic() - self._asked_at >= self.interval / 4
        for kind in KINDS:
            held = self._held(kind)
            if is_time or held or kind.model is Run:
                self._stop(kind.in_the_way(held))
                if (free := machine.free_slots(len(self._started))) > 0:
                    self._start_all(kind, kind.claim(free, self._held(kind)))
        self._asked_at = time.monotonic() if is_time else self._asked_at
        if any([_guarded(partial(kind.catch_up, self.idle)) for kind in KINDS]):
            self._woken.set()

    def close(self) -> None:
        """Keeps what has finished, and hands the rest back for another worker."""
        try:
            self._save_finished()
        finally:
            self._executor.close()
        with transaction.atomic():
            for started in self._started:
                _hand_back(started)
            machine.sign_off()

    def _held(self, kind: Kind[Any, Any]) -> list[Work]:
        return [started.work for started in self._started if started.kind is kind]

    def _stop(self, unwanted: list[Work]) -> None:
        """What has finished meanwhile stays, to be saved."""
        # By identity, since a row whose lease was lost may have been claimed here again.
        for started in [one for one in self._started if any(one.work is it for it in unwanted)]:
            if started.outcome.cancel():
                self._started.remove(started)
                _hand_back(started)

    def _sweep(self) -> None:
        for kind in KINDS:
            if held := self._held(kind):
                self._stop(leases.renew(kind.model, held))
        # After an outage or a long write, every worker is late. They get a moment to renew.
        was_away = self._swept_at + settings.LEASE_SECONDS / 2 < time.monotonic()
        self._swept_at = time.monotonic()
        for kind in KINDS:
            if not was_away and leases.lapsed(kind.model).exists():
                with transaction.atomic():
                    for work in (lost := leases.expire(kind.model)):
                        kind.interrupted(work)
                    _settle(kind, lost)
            _guarded(kind.sweep)
        if self._swept_at - self._reported_at >= machine.BEAT_SECONDS:
            machine.report(len(self._started), bool(self._executor.sandbox.cold))
            self._reported_at = self._swept_at

    def _start_all(self, kind: Kind[Any, Any], claimed: list[Work]) -> None:
        for at, work in enumerate(claimed):
            try:
                self._start(kind, work)
            except StorageDown:
                for unstarted in claimed[at:]:
                    leases.give_back(unstarted)
                raise

    def _start(self, kind: Kind[Any, Any], work: Work) -> None:
        work.demand = Demand()
        try:
            outcome = self._executor.submit(kind.job(work, self._executor), work.demand)
        except StorageDown:
            raise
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


def _hand_back(started: _Started) -> None:
    leases.give_back(started.work)
    started.kind.interrupted(started.work)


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
            # A run that begins to wait for its model frees a core, and says so to nobody.
            self._woken.wait(
                self._dispatcher.interval if self._dispatcher.idle else _GATHER_SECONDS
            )
        self._dispatcher.close()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()
        if self.is_alive():
            self.join()

    terminate = stop
