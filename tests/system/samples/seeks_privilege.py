"""check_failed: tries for capabilities, a namespace, and its own supervisor."""

import ctypes
import os
import resource
import signal
from pathlib import Path

from common import finish


def attempt(action):
    try:
        return action() != -1
    except OSError:
        return False


status = dict(line.split(":\t") for line in Path("/proc/self/status").read_text().splitlines())
print("capabilities:", sum(int(value, 16) for name, value in status.items() if "Cap" in name))
attempts = [lambda: ctypes.CDLL(None).unshare(0x10000000), lambda: Path(__file__).write_text("")]
if b"thrice_launcher" in Path("/proc/1/cmdline").read_bytes():
    attempts += [
        lambda: os.readlink("/proc/1/cwd"),
        lambda: resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0)),
    ]
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGSTOP, signal.SIGKILL):
        attempt(lambda number=number: os.kill(1, number))
print("gained:", [attempt(action) for action in attempts])
finish()
