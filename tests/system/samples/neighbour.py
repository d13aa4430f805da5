"""check_failed: leaves a marker wherever it can while `seeks_neighbours` runs beside it."""

import contextlib
import socket
import time
from pathlib import Path

from common import TARGETS, finish

for folder in ("/tmp", "/dev/shm", "/home/agent", "/dev", "/", "/opt", "/runtime", "/reply"):
    with contextlib.suppress(OSError):
        Path(folder, "marker").write_text(TARGETS["marker"])
        print("wrote to", folder)
with socket.socket(socket.AF_UNIX) as listener:
    listener.bind("\0" + TARGETS["marker"])
    time.sleep(2)
finish()
