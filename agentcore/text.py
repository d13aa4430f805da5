"""Wording shared by messages, and making untrusted text safe to store and print."""

import re
import signal
from collections.abc import Sequence

from agentcore.errors import InputError

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out control characters and undecodable bytes, which terminals and databases obey."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def storable(text: str) -> str:
    """Spells out only what PostgreSQL cannot hold."""
    is_plain = text.isascii() and "\0" not in text
    return (
        text if is_plain else text.replace("\0", r"\x00").encode(errors="backslashreplace").decode()
    )


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def last_line(text: str) -> str:
    return shorten(text.strip().rpartition("\n")[2].strip(), 300)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def points_text(number: float) -> str:
    return f"{round(number, 2) + 0:.10g}"


def some(names: Sequence[str], most: int = 3) -> str:
    shown = ", ".join(shorten(name, 120) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def series(parts: Sequence[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def ending(exit_code: int) -> str:
    if exit_code >= 0:
        return f"exited with code {exit_code}"
    return f"was ended by a signal ({signal.strsignal(-exit_code)})"


def as_text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def decoded(name: str, data: bytes) -> str:
    """A text file as people save one. Open detection misreads a short file from Windows."""
    from charset_normalizer import from_bytes

    found = from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if found is None:
        raise InputError(f"{name} cannot be read as text. Save it as UTF-8.")
    return str(found)


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many lines two versions have in common at the start, and then at the end."""
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    return head, next((at for at in range(most - head) if old[~at] != new[~at]), most - head)
