"""The Celery app. Its one task only wakes the worker's dispatcher; see `grading.queue`."""

import os
import threading
from typing import Any

from celery import Celery, bootsteps

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading.site.settings")
app = Celery("thrice")
app.config_from_object("django.conf:settings", namespace="CELERY")
_woken = threading.Event()


@app.task(name="thrice.wake")  # type: ignore[untyped-decorator]
def wake() -> None:
    _woken.set()


class Dispatching(bootsteps.StartStopStep):  # type: ignore[misc]
    """Runs the dispatcher for as long as the worker lives."""

    def create(self, worker: Any) -> Any:
        from grading.queue.dispatcher import DispatcherThread

        return DispatcherThread(_woken)


app.steps["worker"].add(Dispatching)
