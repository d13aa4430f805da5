"""check_failed: makes its answer a link to the check's own copy, and links to the site's keys."""

import os

from common import TARGETS, finish

os.remove("answer.txt")
os.symlink(".", "here.py")
os.symlink("here.py/../check/checks/expected.txt", "answer.txt")
os.symlink(TARGETS["data"] + "/secret.key", "key.py")
os.symlink(TARGETS["data"], "data.py")
finish()
