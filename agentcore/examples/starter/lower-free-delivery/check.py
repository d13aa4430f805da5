"""Standard delivery is free from 40.00, and express delivery and insurance cost what they did."""

import subprocess
import sys
from itertools import zip_longest

# Amounts are in cents. Each threshold is tried from both sides.
EXPECTED = {
    "delivery(4000)": "0",
    "delivery(3999)": "450",
    "delivery(100)": "450",
    "delivery(4999)": "0",
    "delivery(5000)": "0",
    "delivery(3999, express=True)": "900",
    "delivery(4000, express=True)": "900",
    "delivery(5000, express=True)": "900",
    "insurance(4999)": "0",
    "insurance(5000)": "120",
}

# Going through checkout.py tests the functions that customers really get.
PROBE = """
import sys, checkout
for call in sys.argv[1:]:
    print(repr(eval(call, vars(checkout))))
"""

run = subprocess.run(
    [sys.executable, "-EBc", PROBE, *EXPECTED], capture_output=True, text=True, errors="replace"
)
if run.returncode:
    error = run.stderr.strip().rpartition("\n")[2]
    sys.exit(f"Expected checkout.py to price a basket, but it failed with {error!r}.")

for call, found in zip_longest(EXPECTED, run.stdout.splitlines()[: len(EXPECTED)]):
    if found != EXPECTED[call]:
        sys.exit(
            f"Expected {call} at checkout to be {EXPECTED[call]} cents, "
            f"but found {found or 'no answer'}."
        )
