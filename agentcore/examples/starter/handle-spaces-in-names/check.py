"""wordcount.sh copes with spaces in names, and otherwise behaves as it did."""

import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPT = Path("wordcount.sh").resolve()

FILES = {
    "plain/a.md": "# Not counted\n\none two\nthree\n",
    "plain/notes.txt": "not a chapter\n",
    "names/a new  day.md": "one two\n",
    "names/b.md": "one two three four\n",
    "second draft/a.md": "one\n",
    "no chapters/notes.txt": "not a chapter\n",
}

# The script's arguments, then the exit status and output that they should give.
CASES = [
    (["plain"], 0, "a.md: 3\ntotal: 3\n"),
    (["names"], 0, "a new  day.md: 2\nb.md: 4\ntotal: 6\n"),
    (["second draft"], 0, "a.md: 1\ntotal: 1\n"),
    (["no chapters"], 0, "total: 0\n"),
    ([], 2, "usage: wordcount.sh FOLDER\n"),
]

if not SCRIPT.is_file():
    sys.exit("Expected to run wordcount.sh, but the file is missing.")

with tempfile.TemporaryDirectory() as scratch:
    for name, text in FILES.items():
        Path(scratch, name).parent.mkdir(exist_ok=True)
        Path(scratch, name).write_text(text)

    for arguments, status, output in CASES:
        run = subprocess.run(
            ["sh", SCRIPT, *arguments],
            cwd=scratch,
            input="",
            capture_output=True,
            text=True,
            errors="replace",
        )
        found = run.stdout + run.stderr.replace(str(SCRIPT), SCRIPT.name)
        if (run.returncode, found) != (status, output):
            sys.exit(
                f"With the arguments {arguments}, expected {output!r} and exit status {status}. "
                f"Found {found[:200]!r} and exit status {run.returncode}."
            )
