"""Recovery tokens last 7,200 seconds, and the other tokens are as they were."""

import os
import sys
import tomllib
from pathlib import Path
from typing import Any

TOKENS = "config/tokens.toml"


def read_tokens(folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((folder / TOKENS).read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        sys.exit(f"Expected {TOKENS} to be valid TOML, but reading it failed: {error}.")


expected = read_tokens(Path(os.environ["START_DIR"]))
expected["recovery"]["ttl"] = 2 * 60 * 60
found = read_tokens(Path())

for table in expected | found:
    if found.get(table) != expected.get(table):
        sys.exit(
            f"Expected [{table}] in {TOKENS} to be {expected.get(table, 'absent')}, "
            f"but it is {found.get(table, 'absent')}."
        )
