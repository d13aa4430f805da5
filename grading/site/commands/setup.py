"""What every command that works on a site does first."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.db import OperationalError, connection

from agentcore.errors import InfraError


def choose_settings() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "grading.site.settings"


@contextmanager
def using_site() -> Iterator[None]:
    """Models can be imported inside it."""
    choose_settings()
    django.setup()
    try:
        yield
    except OperationalError as error:
        raise InfraError(f"The database cannot be used: {error}") from None
    finally:
        connection.close()


def stop_as_if_interrupted() -> None:
    """So that a service manager's stop tidies up as Ctrl-C does."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
