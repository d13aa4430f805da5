"""disk_limit: writes 60 MB outside its folder, and carries on when that fails."""

import contextlib
from pathlib import Path

from common import finish

with contextlib.suppress(OSError):
    for number in range(60):
        Path(f"/dev/shm/{number}").write_bytes(bytes(1_000_000))
finish()
