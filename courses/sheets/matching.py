"""Finds who in a course a row of a file is."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from courses.sheets.people import KEYS, Person

T = TypeVar("T")


class Directory(Generic[T]):
    def __init__(self, known: Iterable[tuple[Person, T]]) -> None:
        self._by_key: dict[tuple[str, str], list[tuple[Person, T]]] = defaultdict(list)
        for person, value in known:
            for key in _keys(person):
                self._by_key[key].append((person, value))
            if not person.login:
                self._by_key["address", person.email.partition("@")[0]].append((person, value))

    def matches(self, person: Person) -> list[T]:
        """More than one means that its id, address and login belong to different people."""
        found = [one for key in _keys(person) for one in self._by_key.get(key, ())]
        if not found and not person.email:
            # A login is often the first part of the address, unless the ids say otherwise.
            found = [
                (other, value)
                for other, value in self._by_key.get(("address", person.login.casefold()), ())
                if not (other.student_id and person.student_id)
            ]
        return list({id(value): value for _, value in found}.values())


def _keys(person: Person) -> list[tuple[str, str]]:
    """Ids match without regard to case, or to the zeros that a spreadsheet drops."""
    values = {key: getattr(person, key).casefold() for key in KEYS}
    values["student_id"] = values["student_id"].lstrip("0")
    return [(key, value) for key, value in values.items() if value]
