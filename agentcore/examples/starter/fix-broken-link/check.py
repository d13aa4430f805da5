"""The kiln link leads to the current guide, and the page otherwise reads and links as it did."""

import os
import posixpath
import re
import sys
from itertools import zip_longest
from pathlib import Path

PAGE = "techniques/glazing.md"
# An inline link, with optional angle brackets, fragment and title.
LINK = re.compile(r"""\[([^\]]+)\]\(\s*<?([^\s#)>]+)(?:#[\w-]*)?>?(?:\s+["'][^)]*["'])?\s*\)""")


def read_page(folder: Path) -> tuple[list[str], list[str]]:
    """Return the page's words, and the file that each of its links leads to."""
    try:
        text = (folder / PAGE).read_text(encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"Expected {PAGE} to be Markdown, but reading it failed: {error}.")
    text = re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)
    paths = [posixpath.join(posixpath.dirname(PAGE), link[2]) for link in LINK.finditer(text)]
    return LINK.sub(r"[\1]", text).split(), [posixpath.normpath(path) for path in paths]


old_words, old_targets = read_page(Path(os.environ["START_DIR"]))
words, targets = read_page(Path())

expected = ["equipment/firing.md" if path == "kiln.md" else path for path in old_targets]
if targets != expected:
    sys.exit(f"Expected the links in {PAGE} to lead to {expected}, but they lead to {targets}.")

for old, new in zip_longest(old_words, words, fillvalue=""):
    if old != new:
        sys.exit(f"Expected the wording of {PAGE} to stay, but found {new!r} in place of {old!r}.")
