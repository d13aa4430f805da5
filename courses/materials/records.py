from pydantic import BaseModel


class Materials(BaseModel, frozen=True):
    """Each is the digest of a stored tree."""

    provided: str = ""  # files that are laid over every upload's code
    tests: dict[str, str] = {}  # a task revision for each group
    course_agent: str = ""
    flawed_agents: dict[str, str] = {}  # by name
