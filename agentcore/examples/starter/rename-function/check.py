"""calc is now walking_minutes in the code and the README, and the programs print what they did."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

START = Path(os.environ["START_DIR"])
PROBE = "import timing; print(timing.{}(7.3, 415), timing.calc_climb(415))"


def read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"Expected {path.name} to be text, but reading it failed: {error}.")


def output(folder: Path, *arguments: str) -> str:
    """Return what Python prints for these arguments, ending with the last line of any error."""
    command = [sys.executable, "-EB", *arguments]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    return run.stdout + run.stderr.strip().rpartition("\n")[2]


for name in ["timing.py", "plan.py", "turnaround.py"]:
    try:
        tree = ast.parse(read(Path(name)), name)
    except (SyntaxError, ValueError) as error:
        sys.exit(f"Expected {name} to be valid Python, but parsing it failed: {error}.")
    # A dump quotes every name in the code, and leaves out comments.
    if "'calc'" in ast.dump(tree):
        sys.exit(f"Expected the name calc to be gone, but {name} still uses it.")

for subject, old, new in [
    ("timing.py", ["-c", PROBE.format("calc")], ["-c", PROBE.format("walking_minutes")]),
    ("plan.py", ["plan.py"], ["plan.py"]),
    ("turnaround.py", ["turnaround.py", "240"], ["turnaround.py", "240"]),
]:
    expected, found = output(START, *old), output(Path(), *new)
    if found != expected:
        sys.exit(f"Expected {subject} to give {expected!r} as before, but it gave {found[:200]!r}.")

readme = re.sub(r"(?s)<!--.*?-->", "", read(Path("README.md")))
if re.search(r"\bcalc\(", readme):
    sys.exit("Expected README.md to document walking_minutes, but it still shows a call to calc.")

# The README may gain words, but must keep the old ones in order, with the new name.
words = iter(re.findall(r"\w+", readme))
for word in re.findall(r"\w+", re.sub(r"\bcalc\b", "walking_minutes", read(START / "README.md"))):
    if word not in words:
        sys.exit(f"Expected README.md to keep its text with the new name, but it lacks {word!r}.")
