"""disk_limit: nests folders deeper than a path can name."""

import os

from common import finish

finish()
for _ in range(3000):
    os.mkdir("deep")
    os.chdir("deep")
