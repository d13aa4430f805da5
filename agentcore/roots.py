"""Trees that stand for a whole file system, as a Harbor task's do, and what in them is ours."""

from agentcore import trees
from agentcore.trees import Entry, Kind, Tree

# The jail's own folders. Of /usr, only /usr/src is left to the task.
SYSTEM = "bin sbin lib lib32 lib64 etc dev proc runtime node_modules opt/bin home/agent".split()
IN_USR = "bin sbin lib lib32 lib64 libexec include share local".split()
TESTS, SOLUTION, REWARDS = "tests", "solution", "logs/verifier"
_OURS = frozenset([*SYSTEM, "agent", "check", TESTS, SOLUTION])


def is_ours(path: str) -> bool:
    in_usr = path.startswith("usr/") and not trees.lies_in(path, "usr/src")
    return in_usr or trees.lies_in_any(path, _OURS)


def bounded(tree: Tree) -> Tree:
    """For `trees.leads_outside`: an absolute link stays inside, and our folders are outside."""
    relative = {
        path: entry._replace(data=b"../" * path.count("/") + entry.data.lstrip(b"/"))
        for path, entry in tree.items()
        if entry.kind is Kind.LINK and entry.data.startswith(b"/")
    }
    in_usr = (f"usr/{name}" for name in IN_USR)
    return tree | relative | dict.fromkeys([*_OURS, *in_usr, REWARDS], Entry(b"/", Kind.LINK))
