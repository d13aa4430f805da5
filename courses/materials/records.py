from typing import Annotated

from pydantic import AfterValidator, BaseModel

# PostgreSQL keeps the keys of JSON in an order of its own.
ByName = Annotated[dict[str, str], AfterValidator(lambda found: dict(sorted(found.items())))]


class Materials(BaseModel, frozen=True):
    """Each is the digest of a stored tree."""

    provided: str = ""  # files that are laid over every upload's code
    tests: ByName = {}  # a task revision for each group
    course_agent: str = ""
    flawed_agents: ByName = {}
