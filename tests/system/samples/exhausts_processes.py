"""crashed: forks until it is refused, or 200 times."""

import os
import time

from common import finish

finish()
for started in range(200):
    print("started:", started)
    if os.fork() == 0:
        time.sleep(10)
        os._exit(0)
