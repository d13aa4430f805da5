"""The host's handle on a jail and the launcher in it."""

import os
import re
import socket
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from agentcore.runtimes import Runtime
from agentcore.sandbox import jail
from agentcore.sandbox.job import Job
from agentcore.sandbox.launcher.warmup import LIBRARIES

_IMPORT = re.compile(rf"\b(?:import|from|,) *\b({'|'.join(LIBRARIES)})\b".encode())


def libraries_for(job: Job) -> tuple[str, ...]:
    """What the job's Python files seem to import. A wrong guess costs only time."""
    found = {
        name.decode()
        for point in ("/agent", "/check")
        for path, entry in job.folders.get(point, {}).items()
        if path.endswith(".py")
        for name in _IMPORT.findall(entry.data[:20_000])
    }
    if found & {"openai", "anthropic"}:
        found -= {"urllib", "pytest"}
    return tuple(sorted(found))


class Launcher:
    """With no `libraries`, not even an empty list, it is cold: it takes one job, and ends."""

    def __init__(
        self, runtime: Runtime, private: Sequence[Path], libraries: Sequence[str] | None
    ) -> None:
        self._reservation = socket.socket(socket.AF_UNIX)
        needs_user = libraries is None and os.geteuid() == 0
        user = jail.reserve_user(self._reservation) if needs_user else None
        start = ["cold"] if libraries is None else ["warm", *libraries]
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, ExitStack() as stack:
            files = {}
            for path, content in jail.files(user).items():
                files[path] = os.memfd_create("file")
                stack.callback(os.close, files[path])
                os.pwrite(files[path], content, 0)
            # Runs inherit the launcher's stream objects, so these are pipes just as theirs are.
            command = jail.command(runtime, private, files, libraries is None, user)
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno()), *start],
                env=jail.ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno(), *files.values()],
                start_new_session=True,
            )
        self._requests.setblocking(False)
        self._last_words: str | None = None
        self.jobs = 0  # in progress

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def submit(self, control: socket.socket, job_file: int) -> None:
        socket.send_fds(self._requests, [b"."], [control.fileno(), job_file])

    def close(self) -> str:
        """Ends every run in this jail, and returns what the launcher printed."""
        if self._last_words is None:
            self._requests.close()
            try:
                output = self._process.communicate(timeout=10)[0]
            except subprocess.TimeoutExpired:
                self._process.kill()
                output = b"The launcher did not stop."
            self._last_words = output.decode(errors="replace").strip()
            self._reservation.close()
        return self._last_words
