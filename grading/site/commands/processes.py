"""Starts the web server and the worker, and keeps them running."""

import argparse
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from agentcore.errors import InputError
from grading.site.commands.setup import stop_as_if_interrupted, using_site

WORKER = [
    *(sys.executable, "-P", "-m", "celery", "--quiet", "--app", "grading.site.celery", "worker"),
    *("--pool", "threads", "--concurrency", "1"),
    *("--without-gossip", "--without-mingle", "--without-heartbeat"),
]


def add_address(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 picks a free one")
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")


def prepare_site() -> None:
    from agentcore.sandbox.doctor import require_working_host

    require_working_host()
    with using_site():
        from courses.tasksets.models import require_same_storage
        from grading.site.commands.migrating import migrate

        migrate()
        require_same_storage()


def run_site(options: argparse.Namespace, announce: Callable[[str], None]) -> int:
    """Serves until it is interrupted. `announce` is given the site's address once it is up."""
    try:
        listener = socket.create_server((options.host, options.port), backlog=1024)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {options.port} cannot be used ({error}). Choose another with --port."
        ) from None
    with listener:
        prepare_site()
        _supervise(listener, announce)
    return 0


def _supervise(listener: socket.socket, announce: Callable[[str], None]) -> None:
    from django.conf import settings

    web = [
        *(sys.executable, "-P", "-m", "gunicorn", "grading.site.wsgi"),
        *("--bind", f"fd://{listener.fileno()}", "--workers", "2", "--threads", "8", "--preload"),
        *("--log-level", "warning", "--graceful-timeout", "10", "--no-control-socket"),
    ]
    starters: dict[str, Callable[[], subprocess.Popen[bytes]]] = {
        "web server": lambda: subprocess.Popen(web, pass_fds=[listener.fileno()]),
        "worker": lambda: subprocess.Popen(WORKER),
    }
    stop_as_if_interrupted()
    children = {name: start() for name, start in starters.items()}
    try:
        with suppress(KeyboardInterrupt):
            announce(settings.SITE_URL or f"http://127.0.0.1:{listener.getsockname()[1]}")
            sys.stdout.flush()
            while True:
                time.sleep(2)
                for name, child in children.items():
                    if child.poll() is not None:
                        print(f"The {name} ended, and is being started again.", file=sys.stderr)
                        children[name] = starters[name]()
    finally:
        for child in children.values():
            child.terminate()
        for child in children.values():
            try:
                child.wait(20)
            except subprocess.TimeoutExpired:
                child.kill()
