"""memory_limit: takes 600 MB across processes that are each within the limit."""

import os
import time

from common import finish

for _ in range(6):
    if os.fork() == 0:
        held = b"x" * 100_000_000
        time.sleep(10)
        os._exit(0)
time.sleep(10)
finish()
