"""Runs jobs with no sandbox, for a person's own code on their own machine, on any system.

Only time is limited. The server cannot import this module.
"""

import asyncio
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import IO

from agentcore.errors import InfraError, InputError
from agentcore.limits import MB
from agentcore.runtimes import Runtime
from agentcore.runtimes.shelf import Shelf
from agentcore.sandbox import GATEWAY_PORT, Exceeded, Job, Result
from agentcore.sandbox.snapshot import snapshot
from agentcore.sandbox.typist import Typist
from agentcore.text import printable
from agentcore.trees import Kind, Tree

_TICK = 0.05
_INHERITED = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "WINDIR")


class Unconfined:
    def __init__(self) -> None:
        self._shelf = Shelf()

    async def run(self, job: Job) -> Result:
        if job.rooted_in:
            raise InputError(
                "Harbor tasks name paths such as /app, which only the sandbox can give them. "
                "Run them on Linux without --no-sandbox, or with Harbor itself."
            )
        runtime = await self._shelf.get(job.packages, job.needs_node)
        try:
            # Under the Node runtime, so that modules are found in a folder above the agent's.
            with tempfile.TemporaryDirectory(dir=runtime.node, ignore_cleanup_errors=True) as top:
                return await _run(job, runtime, Path(top).resolve())
        except OSError as error:
            raise InfraError(f"The run could not be set up: {error}") from error


async def _run(job: Job, runtime: Runtime, top: Path) -> Result:
    for point, tree in {"/work": job.work, "/home": {}, "/tmp": {}, **job.folders}.items():
        _lay_out(top / point[1:], tree)
    if job.on_placed:
        job.on_placed((top / "work").as_posix())
    with (top / "output").open("w+b") as output, socket.create_server(("127.0.0.1", 0)) as listener:

        def here(text: str) -> str:
            """A path or port of the sandbox, as it is on this machine."""
            if re.match(r"/\w+", text) and f"/{text.split('/')[1]}" in job.folders:
                return str(top / text[1:])
            return text.replace(f"1:{GATEWAY_PORT}", f"1:{listener.getsockname()[1]}")

        environment = _environment(runtime, top) | {k: here(v) for k, v in job.environment.items()}
        program, *arguments = map(here, job.command)
        command = [shutil.which(program, path=environment["PATH"]) or program, *arguments]
        async with AsyncExitStack() as stack:
            if job.service:
                await stack.enter_async_context(job.service.serve(listener))
            exit_code, seconds = await _wait(job, command, environment, top / "work", output)
        output.seek(max(output.seek(0, os.SEEK_END) - job.limits.output_kb * 1024, 0))
        printed = printable(output.read().decode(errors="replace").replace(str(top), ""))

    room = job.limits.disk_mb * MB + sum(len(entry.data) for entry in job.work.values())
    work = snapshot(top / "work", room) if job.keep_work else None
    if work and sys.platform == "win32":  # It has no run permission to read back.
        kept = {path for path, entry in job.work.items() if entry.executable}
        work = {path: entry._replace(executable=path in kept) for path, entry in work.items()}
    exceeded = Exceeded.TIME if seconds > job.limits.time_limit else None
    full = job.keep_work and work is None
    return Result(exit_code, printed, seconds, Exceeded.DISK if full else exceeded, work)


async def _wait(
    job: Job, command: list[str], environment: dict[str, str], work: Path, output: IO[bytes]
) -> tuple[int, float]:
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=work,
            env=environment,
            stdin=asyncio.subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    except OSError as error:
        output.write(f"`{command[0]}` cannot be started: {error.strerror}".encode())
        return 127, 0
    assert process.stdin
    typist = Typist(process.stdin.transport, job)
    ended, service = asyncio.ensure_future(process.wait()), job.service
    seconds = quiet = 0.0
    try:
        while not ended.done() and seconds <= job.limits.time_limit:
            started = time.monotonic()
            await asyncio.wait([ended], timeout=_TICK)
            if service and service.stop.is_set():
                break
            passed = 0 if service and service.busy else time.monotonic() - started
            seconds += passed
            # We cannot see whether it is idle, only that the model has had the last word.
            quiet = quiet + passed if service and service.settled else 0
            typist.notice_idle(quiet - 10 * _TICK)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        exit_code = await ended
    return exit_code, seconds


def _environment(runtime: Runtime, top: Path) -> dict[str, str]:
    """Built from nothing, so that the person's own keys stay out of transcripts."""
    programs = [runtime.python / ("Scripts" if sys.platform == "win32" else "bin")]
    programs += [runtime.node / "node_modules" / ".bin"] if runtime.node else []
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(top / "home")),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(top / "tmp")),
        "PATH": os.pathsep.join([*map(str, programs), os.environ.get("PATH", "")]),
        "NO_PROXY": "127.0.0.1",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
    }


def _lay_out(top: Path, tree: Tree) -> None:
    top.mkdir()
    for name, entry in tree.items():
        (path := top / name).parent.mkdir(parents=True, exist_ok=True)
        if entry.kind is Kind.FOLDER:
            path.mkdir()
        elif entry.kind is Kind.LINK:
            path.symlink_to(os.fsdecode(entry.data))
        else:
            path.write_bytes(entry.data)
            path.chmod(0o755 if entry.executable else 0o644)
