"""A partly full page counts, and the rest of paging.py behaves as it did."""

import subprocess
import sys
from itertools import zip_longest

EXPECTED = {
    "page_count(7, 3)": "3",
    "page_count(6, 3)": "2",
    "page_count(1, 3)": "1",
    "page_count(0, 3)": "1",
    "page_count(101, 25)": "5",
    "page_count(9, 1)": "9",
    "page_items([1, 2, 3, 4, 5], 1, 2)": "[1, 2]",
    "page_items([1, 2, 3, 4, 5], 3, 2)": "[5]",
    "page_items([1, 2, 3, 4, 5], 4, 2)": "ValueError",
    "page_items([1, 2, 3, 4, 5], 0, 2)": "ValueError",
    "page_items([], 1, 2)": "[]",
}

# The agent's code runs in another process and is judged by what it prints. Imported here,
# it could pass the check just by exiting with 0.
PROBE = """
import sys, paging
for call in sys.argv[1:]:
    try:
        print(repr(eval(call, vars(paging))))
    except Exception as error:
        print(type(error).__name__)
"""

run = subprocess.run(
    [sys.executable, "-EBc", PROBE, *EXPECTED], capture_output=True, text=True, errors="replace"
)
if run.returncode:
    error = run.stderr.strip().rpartition("\n")[2]
    sys.exit(f"Expected paging.py to import, but it failed with {error!r}.")

for call, found in zip_longest(EXPECTED, run.stdout.splitlines()[: len(EXPECTED)]):
    if found != EXPECTED[call]:
        sys.exit(f"Expected {call} to give {EXPECTED[call]}, but it gave {found or 'nothing'}.")
