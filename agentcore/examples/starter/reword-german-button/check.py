"""The paying button has its new German text, and every other text is as it was."""

import json
import os
import sys
from pathlib import Path

LOCALE = "locales/de.json"


def flatten(value: object, path: tuple[str, ...] = ()) -> dict[tuple[str, ...], object]:
    """Map the path of each value to the value, so that a failure can name one key."""
    if not isinstance(value, dict):
        return {path: value}
    return {leaf: text for key in value for leaf, text in flatten(value[key], (*path, key)).items()}


def read_texts(folder: Path) -> dict[tuple[str, ...], object]:
    try:
        return flatten(json.loads((folder / LOCALE).read_text(encoding="utf-8")))
    except (OSError, ValueError) as error:
        sys.exit(f"Expected {LOCALE} to be valid JSON, but reading it failed: {error}.")


expected = read_texts(Path(os.environ["START_DIR"]))
expected["summary", "primary"] = "Zahlungspflichtig buchen"
found = read_texts(Path())

for path in expected | found:
    if found.get(path) != expected.get(path):
        sys.exit(
            f"Expected {'.'.join(path)} in {LOCALE} to be {expected.get(path, 'absent')!r}, "
            f"but it is {found.get(path, 'absent')!r}."
        )
