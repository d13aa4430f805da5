"""All three files describe release 1.5.0, and dependencies and earlier releases are untouched."""

import json
import os
import re
import sys
import tomllib
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import Any

START = Path(os.environ["START_DIR"])
VERSION, DATE = "1.5.0", "2025-03-14"


def load(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        sys.exit(f"Expected {path.name} to be well formed, but reading it failed: {error}.")


def changelog_blocks(text: str) -> list[str]:
    """Return the headings and entries, whatever their wrapping and bullets."""
    text = re.sub(r"(?s)<!--.*?-->", "", text)
    # Many people leave an empty Unreleased section at the top for the next release.
    text = re.sub(r"(?m)^## Unreleased\s+(?=## )", "", text)
    blocks = re.split(r"(?m)^[-*+] |^(?=#)", text)
    return [" ".join(block.split()) for block in blocks if block.strip()]


def compare(name: str, expected: object, found: object) -> None:
    if found != expected:
        sys.exit(f"Expected {name} to hold {expected!r}, but found {found!r}.")


manifest = load(START / "mod.toml", tomllib.loads)
manifest["mod"]["version"] = VERSION
found = load(Path("mod.toml"), tomllib.loads)
for table in manifest | found:
    compare(f"[{table}] in mod.toml", manifest.get(table), found.get(table))

latest = load(START / "site/latest.json", json.loads)
download = latest["download"].replace(latest["version"], VERSION)
latest.update(version=VERSION, released=DATE, download=download)
compare("site/latest.json", latest, load(Path("site/latest.json"), json.loads))

changelog = load(START / "CHANGELOG.md", changelog_blocks)
changelog[changelog.index("## Unreleased")] = f"## {VERSION} - {DATE}"
for old, new in zip_longest(changelog, load(Path("CHANGELOG.md"), changelog_blocks), fillvalue=""):
    compare("CHANGELOG.md", old, new)
