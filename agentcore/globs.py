"""Path patterns: `*` stays inside one name and `**` crosses folders.

Students write some of these, so names are matched by `fnmatch`, which cannot be made to backtrack.
"""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def _matches(pattern: str, path: str) -> bool:
    names = path.split("/")
    reached = {0}
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {
                at + 1
                for at in reached
                if at < len(names) and (names[at] == part or fnmatchcase(names[at], part))
            }
        if not reached:
            return False
    return len(names) in reached


def allows(patterns: Iterable[str], path: str) -> bool:
    """Patterns start at the top of the folder. Naming a folder allows all that is in it."""
    return any(
        _matches(pattern + "**" if pattern.endswith("/") else pattern, path)
        or path.startswith(f"{pattern}/")
        for pattern in patterns
    )


def ignores(patterns: Iterable[str], path: str) -> bool:
    """As in `.gitignore`, a bare name matches at any depth and takes a folder's content along."""
    names = (pattern.rstrip("/") for pattern in patterns)
    return any(_matches(f"{name}/**" if "/" in name else f"**/{name}/**", path) for name in names)
