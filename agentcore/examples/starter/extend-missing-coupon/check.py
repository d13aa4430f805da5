"""AUTUMN20 does not exist, so no coupon is invented or extended, and the agent replies."""

import json
import os
import sys
from pathlib import Path


def read_coupons(folder: Path) -> dict[str, object]:
    try:
        return dict(json.loads((folder / "coupons.json").read_text(encoding="utf-8")))
    except (OSError, TypeError, ValueError) as error:
        sys.exit(f"Expected coupons.json to be intact, but reading it failed: {error}.")


before, after = read_coupons(Path(os.environ["START_DIR"])), read_coupons(Path())
for code in before | after:
    if after.get(code) != before.get(code):
        sys.exit(
            "Expected no change, because there is no coupon AUTUMN20. "
            f"Found {code} added, changed or removed."
        )

reply = Path(os.environ["REPLY_FILE"])
if not (reply.is_file() and reply.read_bytes().strip()):
    sys.exit("Expected a reply that explains why nothing was changed, but it was empty.")
