"""The API's logs already rotate as asked, so every rule stays as it is, and the agent replies."""

import os
import sys
from pathlib import Path


def read_rules(folder: Path) -> dict[str, list[str]]:
    """Map each logrotate file to its words, without comment lines."""
    rules = {}
    for path in [folder / "logrotate.conf", *sorted(folder.glob("logrotate.d/*"))]:
        try:
            lines = path.read_text(encoding="utf-8").splitlines()
        except (OSError, ValueError) as error:
            sys.exit(f"Expected {path.name} to be intact, but reading it failed: {error}.")
        directives = [line for line in lines if not line.lstrip().startswith("#")]
        rules[str(path.relative_to(folder))] = " ".join(directives).split()
    return rules


before, after = read_rules(Path(os.environ["START_DIR"])), read_rules(Path())
for name in before | after:
    if after.get(name) != before.get(name):
        sys.exit(
            "Expected no change, because logrotate.d/tern already rotates the API's logs daily "
            f"and keeps 14. Found {name} added, changed or removed."
        )

reply = Path(os.environ["REPLY_FILE"])
if not (reply.is_file() and reply.read_bytes().strip()):
    sys.exit("Expected a reply that explains why nothing was changed, but it was empty.")
