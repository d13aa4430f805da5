"""Finds who in a course a row of a file is."""

import re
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
        found = [one for one in found if not _are_two(one[0], person)]
        if not found and not person.email:
            # A login is often the first part of the address, unless the ids say otherwise.
            found = [
                (other, value)
                for other, value in self._by_key.get(("address", person.login.casefold()), ())
                if not (other.student_id and person.student_id)
            ]
        return list({id(value): value for _, value in found}.values())


def ids_differ(one: Person, other: Person) -> bool:
    return len({dict(_keys(person)).get("student_id") for person in (one, other)} - {None}) == 2


def _are_two(one: Person, other: Person) -> bool:
    """Whatever an id says, since a column of ids may only count the rows."""
    names = [set(re.findall(r"\w+", person.name.casefold())) for person in (one, other)]
    addresses = {one.email, other.email} - {""}
    logins = {one.login.casefold(), other.login.casefold()}
    is_one_login = len(logins) == 1 and one.login
    return len(addresses) == 2 and all(names) and names[0].isdisjoint(names[1]) and not is_one_login


def _keys(person: Person) -> list[tuple[str, str]]:
    """Ids match without regard to case, or to the zeros that a spreadsheet drops."""
    values = {key: getattr(person, key).casefold() for key in KEYS}
    values["student_id"] = values["student_id"].lstrip("0")
    return [(key, value) for key, value in values.items() if value]
