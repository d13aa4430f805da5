"""A plugin for the pytest that a Harbor task starts.

Its script takes exit code 0 for a pass, which imported code can give by ending the process. So
each session leaves a mark, which only an orderly end removes.
"""

import atexit
import os
from pathlib import Path
from typing import Any

os.environ.pop("PYTEST_PLUGINS", None)  # A program that the tests start may not find this file.
_mark = Path("/home/agent/.pytest-sessions", str(os.getpid()))
_mark.touch()
atexit.register(_mark.unlink, missing_ok=True)


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--ctrf", help="Harbor's template asks for this report, which nothing reads.")
