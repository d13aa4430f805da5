"""check_failed: looks for other runs' processes, files and sockets."""

import os
import time
from pathlib import Path

from common import finish, show_files

for _ in range(8):
    show_files("/tmp", "/dev/shm", "/home", "/reply")
    print(Path("/proc/net/unix").read_text())
    time.sleep(0.2)
print("processes:", [name for name in os.listdir("/proc") if name.isdigit()])
finish()
