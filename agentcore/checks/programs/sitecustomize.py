"""Puts the working folder last on the path of a Harbor script's `python -c`, `-m` and `-`.

Python puts it first, where a file that the agent left would be imported in a library's place.
"""

import os
import sys

if "folder_last" in sys._xoptions:
    sys.path.append(os.getcwd() if sys.argv[0] == "-m" else "")
