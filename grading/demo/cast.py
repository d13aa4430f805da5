"""The sample people, and the agent that each student hands in."""

from agentcore import examples
from courses.rosters.pasted import Person

INSTRUCTOR = Person("instructor@example.edu", "Sample Instructor")
TA = Person("ta@example.edu", "Sample TA")
_NAMES = "Alder Birch Cedar Elm Fir Hazel Juniper Larch Maple Oak Rowan Willow"
STUDENTS = [Person(f"{name.lower()}@example.edu", f"{name} Sample") for name in _NAMES.split()]
PEOPLE = [INSTRUCTOR, TA, *STUDENTS]


def agents() -> list[str]:
    """A different one for each student."""
    sources = examples.agent_sources()
    first = ["single_line_edits", "reference", "loses_writes", "no_sdk", "streaming"]
    return [*(sources.pop(name) for name in first), *sources.values()]
