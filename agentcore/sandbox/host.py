"""The host's side of a run: hand the job over, watch it, and collect what it left."""

import asyncio
import io
import json
import marshal
import math
import os
import signal
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, Self

from agentcore import trees
from agentcore.errors import InfraError
from agentcore.limits import MB
from agentcore.runtimes import Runtime
from agentcore.runtimes.shelf import Shelf
from agentcore.sandbox import rooted
from agentcore.sandbox.job import GATEWAY_PORT, Exceeded, Job, Result
from agentcore.sandbox.launcher.isolation import Files
from agentcore.sandbox.launchers import Launcher, libraries_for
from agentcore.sandbox.seccomp import compiled_filter
from agentcore.sandbox.snapshot import snapshot
from agentcore.sandbox.typist import Typist
from agentcore.sandbox.watch import TICK, Watch
from agentcore.text import last_line, printable
from agentcore.trees import Tree

_NEW_FILES = 10_000
_MOST_LAUNCHERS = 8  # beyond those in use
_THREAD_STACK = 8 * MB
_PATIENCE = 300  # seconds for a run to start, or to end once it is killed


class _CannotStart(InfraError):
    pass


class Sandbox:
    """Runs jobs concurrently on one event loop. No job can see a path in `private`."""

    def __init__(self, private: Sequence[Path] = ()) -> None:
        self._shelf = Shelf()
        self._private = private
        # Unknown until a run has been tried, unless the environment says.
        self.cold = {"cold": True, "warm": False}.get(os.environ.get("THRICE_START", ""))
        self._try_warm_at = math.inf
        self._launchers: dict[tuple[Runtime, tuple[str, ...]], Launcher] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._launchers:
            self._launchers.popitem()[1].close()

    async def run(self, job: Job) -> Result:
        runtime = await self._shelf.get(job.packages, job.needs_node)
        if time.monotonic() > self._try_warm_at:
            self.cold, self._try_warm_at = None, math.inf
        if self.cold:
            return await self._run_in(job, runtime, None)
        try:
            return await self._run_in(job, runtime, libraries_for(job))
        except _CannotStart as warm:
            if self.cold is False:
                raise
            # No code of the job's has run. If a jail of its own does start, nesting was at fault.
            try:
                return await self._run_in(job, runtime, None)
            except _CannotStart:
                raise warm from None

    async def _run_in(
        self, job: Job, runtime: Runtime, libraries: tuple[str, ...] | None
    ) -> Result:
        try:
            launcher = (
                Launcher(runtime, self._private, None)
                if libraries is None
                else self._launcher(runtime, libraries)
            )
        except OSError as error:
            raise InfraError(f"The sandbox cannot be started: {error}") from error
        started = False

        def on_start() -> None:
            nonlocal started
            started = True
            if self.cold is None:
                self.cold = libraries is None
                # What stopped the warm start may have been a passing shortage.
                self._try_warm_at = time.monotonic() + 60 if self.cold else math.inf

        launcher.jobs += 1
        try:
            async with AsyncExitStack() as stack:
                return await _run(job, launcher, stack, on_start)
        except (OSError, EOFError) as error:
            if isinstance(error, EOFError | ConnectionError):
                await asyncio.sleep(TICK)
                cause = "the run vanished" if launcher.alive else last_line(launcher.close())
            else:
                cause = str(error) or "it did not answer"
            fault = InfraError if started else _CannotStart
            raise fault(f"The sandbox failed: {cause or 'its launcher ended'}") from error
        finally:
            launcher.jobs -= 1
            if libraries is None:
                await asyncio.to_thread(launcher.close)

    def _launcher(self, runtime: Runtime, libraries: tuple[str, ...]) -> Launcher:
        launcher = self._launchers.pop((runtime, libraries), None)
        if launcher and not launcher.alive:
            launcher.close()
            launcher = None
        idle = [key for key, other in self._launchers.items() if not other.jobs]
        for least_recent in idle[:-_MOST_LAUNCHERS]:
            self._launchers.pop(least_recent).close()
        launcher = launcher or Launcher(runtime, self._private, libraries)
        self._launchers[runtime, libraries] = launcher
        return launcher


async def _run(
    job: Job, launcher: Launcher, stack: AsyncExitStack, on_start: Callable[[], None]
) -> Result:
    job_file = os.memfd_create("job")
    stack.callback(os.close, job_file)
    with open(job_file, "wb", closefd=False) as file:
        marshal.dump(_describe(job), file)
        file.seek(0)
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    control = _Control(stack.enter_context(ours), stack)
    with theirs:
        while True:
            try:
                launcher.submit(theirs, job_file)
                break
            except BlockingIOError:
                await asyncio.sleep(TICK)

    _, (proc, work, stdin, *port) = await control.receive()
    on_start()
    watch = Watch(proc, job.limits)
    service = job.service
    # The pipe is closed early, to end the program's input, so it takes the descriptor over.
    pipe = io.FileIO(stdin, "w")
    control.received.remove(stdin)
    transport, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.BaseProtocol, pipe)
    typist = Typist(transport, job)
    stack.callback(typist.close)
    async with AsyncExitStack() as serving:
        if service:
            listener = serving.enter_context(socket.socket(fileno=os.dup(port[0])))
            await serving.enter_async_context(service.serve(listener))
        exceeded = None
        while not await control.readable(TICK):
            exceeded = watch.sample(waiting_for_us=bool(service and service.busy))
            typist.notice_idle(watch.idle_for)
            if exceeded or (service and service.stop.is_set()):
                with suppress(OSError):
                    ours.shutdown(socket.SHUT_WR)
                break
        end, _ = await control.receive()

    at_end = watch.finish(end["cpu"], end["memory"])
    was_killed = end["exit_code"] == -signal.SIGKILL and not (service and service.stop.is_set())
    if was_killed and not (exceeded or at_end) and watch.host_ran_out:
        raise InfraError("The host ran out of memory, and ended a run that was within its limit.")
    disk, files = os.statvfs(work), None
    if job.keep_work:
        folder = Path(f"/proc/self/fd/{work}")
        files = await asyncio.to_thread(snapshot, folder, disk.f_blocks * disk.f_frsize)
        if files and job.rooted_in:
            files = await asyncio.to_thread(rooted.own_part, files, job)
    out_of_disk = not (disk.f_bfree and disk.f_ffree) or (job.keep_work and files is None)
    output = os.pread(job_file, os.fstat(job_file).st_size, 0)
    return Result(
        exit_code=end["exit_code"],
        output=printable(output.decode(errors="replace")),
        seconds=watch.seconds,
        exceeded=Exceeded.DISK if out_of_disk else exceeded or at_end,
        work=None if out_of_disk else files,
    )


class _Control:
    """The socket on which a run's process 1 says that it has started, and later how it ended."""

    def __init__(self, connection: socket.socket, stack: AsyncExitStack) -> None:
        self._socket = connection
        self.received: list[int] = []
        stack.callback(self._close_received)

    def _close_received(self) -> None:
        for descriptor in self.received:
            os.close(descriptor)

    async def readable(self, seconds: float) -> bool:
        loop = asyncio.get_running_loop()
        ready: asyncio.Future[bool] = loop.create_future()

        def settle(value: bool) -> None:
            if not ready.done():
                ready.set_result(value)

        loop.add_reader(self._socket, settle, True)
        timer = loop.call_later(seconds, settle, False)
        try:
            return await ready
        finally:
            timer.cancel()
            loop.remove_reader(self._socket)

    async def receive(self) -> tuple[dict[str, Any], list[int]]:
        if not await self.readable(_PATIENCE):
            raise TimeoutError
        data, descriptors, flags, _ = socket.recv_fds(self._socket, 4096, 4)
        self.received += descriptors
        if not data:
            raise EOFError
        if flags & socket.MSG_CTRUNC:
            raise OSError("too many open files")
        message = json.loads(data)
        if "error" in message:
            raise OSError(message["error"])
        return message, descriptors


def _describe(job: Job) -> dict[str, Any]:
    limits = job.limits
    largest_file = max((len(entry.data) for entry in job.work.values()), default=0)
    read_only = {point: _files(tree) for point, tree in job.folders.items()}
    work = rooted.own_part(job.work, job) if job.rooted_in else job.work
    writable = {"/work": _files(work)}
    if job.open_folder:
        writable[job.open_folder] = read_only.pop(job.open_folder)
    return {
        "command": list(job.command),
        "environment": dict(job.environment),
        "writable": writable,
        "read_only": read_only,
        "folder": job.rooted_in or "/work",
        "shown_in_root": rooted.shown(job.folders) if job.rooted_in else [],
        "port": GATEWAY_PORT if job.service else 0,
        "disk": limits.disk_mb * MB,
        "new_files": _NEW_FILES,
        "output": limits.output_kb * 1024,
        "filter": compiled_filter(),
        "limits": {
            "NPROC": limits.processes + 1,
            # Only a backstop between samples: it counts address space, of which runtimes and
            # thread stacks reserve far more than they touch.
            "DATA": 2 * limits.memory_mb * MB + (limits.processes + 64) * _THREAD_STACK,
            "FSIZE": 2 * limits.disk_mb * MB + largest_file,
            "NOFILE": 512,
            "SIGPENDING": 512,
            "MSGQUEUE": 0,
            "CORE": 0,
        },
    }


def _files(tree: Tree) -> Files:
    whole = dict.fromkeys(trees.parents(tree), trees.FOLDER) | tree
    return [
        (path, entry.kind.value, entry.data, entry.executable)
        for path, entry in sorted(whole.items())
    ]
