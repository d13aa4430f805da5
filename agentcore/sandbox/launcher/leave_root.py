"""The first program in a jail that root built. It leaves root before any package loads."""

import os
import sys

from . import isolation

if __name__ == "__main__":
    isolation.leave_root(int(sys.argv[1]))
    os.execv(sys.argv[2], sys.argv[2:])
