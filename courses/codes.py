"""Codes that people read out and type in."""

import re
import secrets

_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None looks like another.


def new_code() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(10))


def as_code(typed: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", typed.upper())
