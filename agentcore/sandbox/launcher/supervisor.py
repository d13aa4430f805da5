"""Process 1 of a run: starts the program, keeps its output, and outlives all that it spawns."""

import contextlib
import json
import marshal
import os
import resource
import select
import signal
import socket
from typing import Any, NoReturn

from . import isolation, program


def start(control_descriptor: int, job_file: int, requests: socket.socket, cold: bool) -> None:
    """Forks a run, or if `cold` becomes one.

    `job_file` holds its job on the way in, and its output on the way out.
    """
    user, group = os.geteuid(), os.getegid()
    in_run = False
    with socket.socket(fileno=control_descriptor) as control:
        try:
            if in_run := cold or not isolation.fork_into_namespaces():
                requests.close()
                if not cold:
                    isolation.take_identity(user, group)
                isolation.set_inspectable(False)
                _supervise(control, job_file, cold)
        except Exception as error:
            with contextlib.suppress(OSError):
                _tell(control, {"error": f"{type(error).__name__}: {error}"})
        finally:
            if in_run:
                os._exit(0)
    os.close(job_file)


def end_all() -> None:
    """Ends every other process of this process namespace."""
    if os.getpid() != 1:
        raise OSError("only a sandbox's process 1 may end all processes")
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def _tell(control: socket.socket, message: dict[str, Any], *descriptors: int) -> None:
    socket.send_fds(control, [json.dumps(message).encode()], descriptors)


def _supervise(control: socket.socket, job_file: int, cold: bool) -> None:
    # Process 1 receives only the signals that it handles, and Python handles this one.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with open(job_file, "rb", closefd=False) as file:
        job = marshal.loads(file.read())
    os.ftruncate(job_file, 0)
    isolation.mount_folders(
        job.pop("writable"), job.pop("read_only"), job["disk"], job["new_files"]
    )
    listener = isolation.open_port(job["port"], is_down=not cold) if job["port"] else None
    stdin, stdout, errors = os.pipe(), os.pipe(), os.pipe()
    shared = [os.open(path, os.O_RDONLY | os.O_DIRECTORY) for path in ("/proc", "/work")]
    shared += [stdin[1], listener.detach()] if listener else [stdin[1]]

    child = os.fork()
    if child == 0:
        control.detach()
        _become_program(job, stdin[0], stdout[1], errors[1])
    for end in (stdin[0], stdout[1], errors[1]):
        os.close(end)
    if error := os.read(errors[0], 1000):
        raise OSError(error.decode(errors="replace"))
    _tell(control, {}, *shared)
    os.close(stdin[1])

    output = _Output(stdout[0], job["output"])
    status = _wait(child, control, output)
    end_all()
    while select.select([output], [], [], 0)[0] and output.read():
        pass
    os.pwrite(job_file, output.kept(), 0)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024
    _tell(control, {"exit_code": status, "cpu": cpu, "memory": memory})


def _become_program(job: dict[str, Any], stdin: int, stdout: int, errors: int) -> NoReturn:
    try:
        if job["shown_in_root"]:
            isolation.make_root("/work", job["shown_in_root"])
        for source, target in ((stdin, 0), (stdout, 1), (stdout, 2), (errors, 3)):
            os.dup2(source, target)
        errors = 3
        os.closerange(4, 2**20)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        isolation.confine(job["limits"], job["filter"])
    except BaseException as error:
        os.write(errors, f"the run could not be confined: {error}".encode())
        os._exit(1)
    # From here on, whatever goes wrong is the program's own doing.
    os.close(errors)
    try:
        os.chdir(job["folder"])
        program.run(job["command"], job["environment"], job["folder"])
    finally:
        os._exit(1)


class _Output:
    """Keeps the start and the end, where the cause of a crash is."""

    def __init__(self, descriptor: int, limit: int) -> None:
        self._descriptor = descriptor
        self._half = limit // 2
        self._head, self._tail = bytearray(), bytearray()
        self._total = 0

    def fileno(self) -> int:
        return self._descriptor

    def read(self) -> bool:
        data = os.read(self._descriptor, 65536)
        self._total += len(data)
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._half]
        return bool(data)

    def kept(self) -> bytes:
        dropped = self._total - len(self._head) - len(self._tail)
        gap = f"\n[{dropped:,} bytes of output left out]\n".encode() if dropped else b""
        return bytes(self._head + gap + self._tail)


def _wait(child: int, control: socket.socket, output: _Output) -> int:
    """The program's exit code, once it ends or the host closes its side of `control`."""
    woken, wake = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    readers: list[Any] = [control, woken, output]
    while True:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                return os.waitstatus_to_exitcode(ended[1])
        readable, _, _ = select.select(readers, [], [])
        if control in readable:
            return -int(signal.SIGKILL)
        if woken in readable:
            os.read(woken, 65536)
        if output in readable and not output.read():
            readers.remove(output)
