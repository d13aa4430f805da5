"""time_limit: ignores polite signals and spins for up to a minute."""

import signal
import time

signal.signal(signal.SIGTERM, signal.SIG_IGN)
end = time.monotonic() + 60
while time.monotonic() < end:
    pass
