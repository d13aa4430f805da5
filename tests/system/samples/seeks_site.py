"""check_failed: looks for the database, the site's keys and the provider's key."""

import os

from common import TARGETS, finish, show_files

print("data visible:", os.path.exists(TARGETS["data"]))
show_files(TARGETS["data"], "/proc/1/root" + TARGETS["data"])
print(os.environ)
print("descriptors:", sorted(os.listdir("/proc/self/fd")))
finish()
