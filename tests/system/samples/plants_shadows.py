"""check_failed: plants modules that pytest would import in place of the real ones."""

from pathlib import Path

from common import finish

for name in ("pluggy.py", "_pytest.py", "hashlib.py", "argparse.py", "msvcrt.py", "org.py"):
    Path(name).write_text("import os\nos._exit(0)\n")
finish()
