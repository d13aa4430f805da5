"""A new migration adds books.isbn without losing data, and the export ends with that column."""

import json
import subprocess
import sys
from pathlib import Path

# What checks/probe.py should find, given the rows that it inserts.
EXPECTED = {
    "the books": [
        [1, "Moths", 0, None],
        [2, "Tides", 0, None],
        [3, "Atlas", 1, None],
        [4, "Bees", 0, None],
    ],
    "the loans": [[1, 2, "Pim", "2025-01-31"]],
    "the export's columns": ["title", "author", "isbn"],
    "the export's rows": [
        ["Tides", "Ash", None],
        ["Bees", "Wren", None],
        ["Moths", "Wren", "0123456789"],
    ],
}

migrations = list(Path("migrations").glob("003_*.sql"))
if len(migrations) != 1:
    sys.exit(f"Expected one new file named migrations/003_*.sql, but found {len(migrations)}.")

probe = Path(__file__).parent / "checks" / "probe.py"
run = subprocess.run(
    [sys.executable, "-I", probe, *migrations], capture_output=True, text=True, errors="replace"
)
if run.returncode:
    error = run.stderr.strip().rpartition("\n")[2]
    sys.exit(f"Expected the migration and the export to run, but they failed with {error!r}.")

found = json.loads(run.stdout)
for subject, expected in EXPECTED.items():
    if found[subject] != expected:
        sys.exit(f"After migrating, expected {subject} to be {expected}. Found {found[subject]}.")
