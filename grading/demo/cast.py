"""The sample people, and the agent that each student hands in."""

from agentcore import examples
from courses.sheets.people import Person

INSTRUCTOR = Person("instructor@example.edu", "Sample Instructor")
TA = Person("ta@example.edu", "Sample TA")
_NAMES = "Alder Birch Cedar Elm Fir Hazel Juniper Larch Maple Oak Rowan Willow"
_AGENTS = """
    single_line_edits reference loses_writes no_sdk streaming claims_success never_saves
    leaves_backups short_memory hides_failed_edits stops_early crashes
"""
STUDENTS = [
    Person(
        f"{name.lower()}@example.edu", f"{name} Sample", name.lower(), f"S{at:04}", ("AB"[at % 2],)
    )
    for at, name in enumerate(_NAMES.split(), 1)
]
PEOPLE = [INSTRUCTOR, TA, *STUDENTS]


def agents() -> list[str]:
    """A different one for each student."""
    sources = examples.agent_sources()
    return [sources[name] for name in _AGENTS.split()]
