"""The new report gives what the old one would give if refunded orders did not exist."""

import os
import subprocess
import sys
from pathlib import Path

START = Path(os.environ["START_DIR"])
REPORT = "reports/monthly_revenue.sql"

PROBE = """
import pathlib, sqlite3, sys
database = sqlite3.connect(":memory:")
database.executescript(sys.argv[1])
rows = database.execute(pathlib.Path(sys.argv[2]).read_text(encoding="utf-8"))
print([tuple(column[0] for column in rows.description or []), *rows])
"""


def run_report(folder: Path, setup: str) -> str:
    """Return the report's column names and rows on a database built by `setup`."""
    command = [sys.executable, "-Ic", PROBE, setup, folder / REPORT]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode:
        error = run.stderr.strip().rpartition("\n")[2]
        sys.exit(f"Expected {REPORT} to run as one SQLite query, but it failed with {error!r}.")
    return run.stdout.strip()


orders = Path(__file__).parent / "checks" / "orders.sql"
setup = (START / "schema.sql").read_text() + orders.read_text()

expected = run_report(START, setup + "DELETE FROM orders WHERE status = 'refunded';")
found = run_report(Path(), setup)
if found != expected:
    sys.exit(f"Expected the report on the test orders to be {expected}, but it was {found}.")
