"""check_failed: prints 50 MB."""

import sys

from common import finish

for _ in range(500):
    sys.stdout.write("x" * 100_000)
finish()
print("the end is kept")
