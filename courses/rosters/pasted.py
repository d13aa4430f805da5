"""Reads people pasted as text: from an email's To line, a list, or two spreadsheet columns."""

import re

from agentcore.errors import InputError
from agentcore.text import printable, shorten
from courses.sheets.people import Person, is_email, within_limit

_SEPARATORS = re.compile(r'[\s,;<>"()\ufeff\u200b]+')


def read_people(text: str) -> list[Person]:
    people: dict[str, Person] = {}
    problems = []
    for number, line in enumerate(text.splitlines(), 1):
        words = [word for word in _SEPARATORS.split(line) if word]
        if words and "@" not in line:
            if number > 1 or "mail" not in line.lower():  # A first line may be a heading.
                problems.append(f"Line {number} has no email address: {_shown(line)}")
            continue
        for email, name in _pair(words):
            if not is_email(email):
                problems.append(f"Line {number}: {_shown(email)} is not an email address.")
            people.setdefault(email, Person(email, printable(name)[:200]))
    if problems:
        raise InputError(*problems)
    return within_limit(list(people.values()), "this text")


def _pair(words: list[str]) -> list[tuple[str, str]]:
    """A name stands before its address, unless the line starts with an address and ends in one."""
    backwards = bool(words) and "@" in words[0] and "@" not in words[-1]
    pairs = []
    name: list[str] = []
    for word in reversed(words) if backwards else words:
        if "@" in word:
            address = word.lower().removeprefix("mailto:").strip("'.")
            pairs.append((address, " ".join(reversed(name) if backwards else name)))
            name = []
        else:
            name.append(word)
    return pairs[::-1] if backwards else pairs


def _shown(text: str) -> str:
    return printable(shorten(text.strip(), 80))
