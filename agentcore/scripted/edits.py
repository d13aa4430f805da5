"""Says a file's change as the one search-and-replace that edit tools take."""

from agentcore.text import shared_ends


def replacement(before: str, after: str) -> tuple[str, str]:
    """The lines that differ, widened until they occur just once. From nothing, `old` is empty."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    head, tail = shared_ends(old, new)
    reach = 1
    while True:
        found = "".join(old[head : len(old) - tail])
        if head == tail == 0 or (found.strip() and before.find(found) == before.rfind(found)):
            return found, "".join(new[head : len(new) - tail])
        head, tail = max(head - reach, 0), max(tail - reach, 0)
        reach *= 2
