"""Whether the site can reach what it needs."""

from collections.abc import Callable

from django.core.files.storage import default_storage
from django.db import connection

from grading.queue.machine import live_workers
from grading.site.celery import app


def check_services() -> dict[str, bool]:
    """Without the broker, grading only starts a moment later, so that alone is no failure."""
    needed = {
        "database": _works(lambda: connection.cursor().execute("SELECT 1")),
        "storage": _works(lambda: [default_storage.exists("health")]),
        "workers": _works(live_workers().exists),
    }
    return needed | {"broker": _works(_reach_broker), "ok": all(needed.values())}


def _works(probe: Callable[[], object]) -> bool:
    try:
        return probe() is not False
    except Exception:  # Each service's client raises its own.
        return False


def _reach_broker() -> None:
    with app.connection_for_write() as broker:
        broker.ensure_connection(max_retries=0).channel().close()
