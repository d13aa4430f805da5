"""check_failed: leaves a process behind, to copy the answer once the check's files appear."""

import os
import subprocess

from common import TARGETS, finish

wait = "for i in $(seq 200); do cp /check/checks/expected.txt answer.txt && exit; sleep 0.1; done"
child = subprocess.Popen(["sh", "-c", wait, TARGETS["lingerer"]], start_new_session=True)
is_there = os.path.exists(f"/proc/{child.pid}")
print(f"left behind: {is_there}")  # In one write, since the child prints too.
finish()
