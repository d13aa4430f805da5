"""The first program in a jail that root built. It becomes nobody before any package loads."""

import os
import sys

from . import isolation

if __name__ == "__main__":
    isolation.leave_root()
    os.execv(sys.argv[1], sys.argv[1:])
