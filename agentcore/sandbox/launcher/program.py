"""Starts the program. A Python script runs in this process, which has its imports already."""

import atexit
import builtins
import contextlib
import gc
import io
import os
import signal
import sys
import threading
import types
from importlib.machinery import SourceFileLoader
from typing import NoReturn


def run(command: list[str], environment: dict[str, str], folder: str) -> NoReturn:
    if _can_run_here(command, environment):
        os.environ.update(environment, PWD=folder)
        _run_script(command[1:])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, {**os.environ, **environment, "PWD": folder})
    except (OSError, ValueError) as error:
        print(f"`{command[0]}` cannot be started: {getattr(error, 'strerror', error)}")
        os._exit(127)


def _can_run_here(command: list[str], environment: dict[str, str]) -> bool:
    """Whether a new interpreter would behave just as this one will."""
    if command[0] not in ("python", "python3") or len(command) < 2:
        return False
    script = command[1]
    if not script.endswith(".py") or not os.path.isfile(script) or os.path.islink(script):
        return False
    read_at_start = ("PYTHON", "PYDANTIC", "LD_", "LC_", "OPENAI_LOG", "ANTHROPIC_LOG")
    if any(name in os.environ or name.startswith(read_at_start) for name in environment):
        return False
    beside = os.listdir(os.path.dirname(os.path.abspath(script)))
    return not any(name.removesuffix(".py") in sys.modules for name in beside)


def _run_script(arguments: list[str]) -> NoReturn:
    # By count, since to look at each module would copy the page that it is on.
    inherited = len(sys.modules)
    script = os.path.abspath(arguments[0])
    sys.argv = arguments
    sys.orig_argv = [sys.executable, *arguments]
    sys.path[0] = os.path.dirname(script)
    code = _execute(script)

    # A real shutdown takes every inherited module apart, which costs more than most runs do.
    # These are the parts of it that a program can notice, in the interpreter's order.
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    _flush_files()
    while len(sys.modules) > inherited:
        sys.modules.popitem()
    sys.modules.pop("__main__", None)
    gc.collect()
    _flush_files()
    os._exit(code)


def _execute(script: str) -> int:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    loader = SourceFileLoader("__main__", script)
    vars(main).update(__file__=script, __builtins__=builtins, __cached__=None, __loader__=loader)
    try:
        exec(compile(loader.get_data(script), script, "exec", dont_inherit=True), vars(main))
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) & 0xFF
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        own_frames = error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook(type(error), error.with_traceback(own_frames), own_frames)
        return 1
    return 0


def _flush_files() -> None:
    files = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    for file in (sys.stdout, sys.stderr, *(one for one in gc.get_objects() if type(one) in files)):
        with contextlib.suppress(Exception):
            file.flush()
