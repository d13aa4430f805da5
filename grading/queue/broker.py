"""Kombu's filesystem transport, made to survive a half-written message."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # The reader takes no lock, so it can meet a file that the sender has only just created.
        # That would end the worker. Dropping the message costs at most the wait for a sweep.
        try:
            return super()._get(queue)  # type: ignore[no-untyped-call]
        except ValueError:
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
