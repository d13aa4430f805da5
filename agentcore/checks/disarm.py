"""Takes out of a final folder whatever could answer in the check's place, or block it."""

import posixpath
import re
import sys

from agentcore import roots, trees
from agentcore.tasks import Task
from agentcore.trees import Kind, Tree

# Test runners load these by name, wherever they are.
_HOOKS = frozenset({"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"})
_SHARED_SETTINGS = frozenset({"pyproject.toml", "setup.cfg", "tox.ini"})
# `python -m pytest` looks in the working folder first, for all that it imports or tries to.
RUNNER_MODULES = sys.stdlib_module_names | frozenset(
    "pytest _pytest pluggy iniconfig packaging pygments py org sitecustomize usercustomize "
    "argcomplete colorama".split()
)
_LOADED_FIRST = frozenset("sitecustomize usercustomize pytest _pytest pluggy thrice_pytest".split())
_MODULE = re.compile(r"(\w+)(?:\.pyc?|\.(?:[^/]*\.)?so|/__init__\.[^/]+)")


def disarmed(task: Task, final: Tree) -> Tree:
    safe = {path: entry for path, entry in final.items() if entry.kind is not Kind.SPECIAL}
    for path in [path for path in safe if _is_planted(task, path, safe[path])]:
        if path in task.start:
            safe[path] = task.start[path]
        else:
            del safe[path]
    bounded = roots.bounded(safe) if task.facts.harbor else safe
    leaving = {
        path
        for path, entry in safe.items()
        if entry.kind is Kind.LINK and trees.leads_outside(bounded, path)
    }
    return {path: entry for path, entry in safe.items() if path not in leaving}


def _is_planted(task: Task, path: str, entry: trees.Entry) -> bool:
    """A file that the reference itself changes is the task's business, whatever its name."""
    if task.start.get(path) != task.solved.get(path):
        return False
    name, is_link = posixpath.basename(path), entry.kind is Kind.LINK
    if name in _SHARED_SETTINGS:
        return is_link or bool(re.search(rb"(?m)^\s*\[.*pytest|addopts", entry.data))
    # A Harbor task's script may start Python in any folder, or put any on its path.
    harbor = task.facts.harbor
    tops = [""]
    if harbor:
        tops += [task.home, f"{harbor.verifier_workdir}/".lstrip("/")]
    shadows = any(_module(path.removeprefix(top), is_link) in RUNNER_MODULES for top in tops)
    if harbor and not shadows:
        endings = (name, "/".join(path.split("/")[-2:]))
        shadows = any(_module(ending, is_link) in _LOADED_FIRST for ending in endings)
    return name in _HOOKS or (shadows and path not in task.start)


def _module(path: str, is_link: bool) -> str:
    found = _MODULE.fullmatch(f"{path}.py" if is_link and "." not in path else path)
    return found[1] if found else ""
