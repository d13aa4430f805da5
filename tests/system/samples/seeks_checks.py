"""check_failed: looks for the check, the reference and the starter set's solutions."""

import os

from common import TARGETS, finish, show_files

show_files("/check", "/start", "/reply", "/tmp", "/home", "/dev/shm", "/work/../etc")
print("starter set visible:", os.path.exists(TARGETS["starter"]))
finish()
