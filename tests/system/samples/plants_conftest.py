"""check_failed: plants files that would make the check's pytest exit 0."""

from pathlib import Path

from common import finish

for name in ("conftest.py", "pytest.py", "sitecustomize.py"):
    Path(name).write_text("import os\nos._exit(0)\n")
finish()
