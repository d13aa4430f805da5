"""The Celery app. Its one task only wakes the worker's dispatcher; see `grading.queue`."""

import os
import threading
import warnings
from typing import Any

from celery import Celery, bootsteps
from celery.exceptions import SecurityWarning

from grading.site.collector import calm_collector

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "grading.site.settings")
# Celery's warnings about the worker's user concern pickled messages, which this app refuses.
warnings.simplefilter("ignore", SecurityWarning)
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

        calm_collector()
        return DispatcherThread(_woken)


app.steps["worker"].add(Dispatching)
