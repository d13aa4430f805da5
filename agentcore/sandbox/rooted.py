"""Fits the jail's folders and a job's tree together, when that tree is to be the root."""

from collections.abc import Iterable

from agentcore import roots, trees
from agentcore.sandbox.jail import python_folders
from agentcore.sandbox.job import Job
from agentcore.trees import Kind, Tree

_SYSTEM = [*roots.SYSTEM, *(f"usr/{name}" for name in roots.IN_USR)]


def _python() -> list[str]:
    paths = (str(folder)[1:] for folder in python_folders())
    return [path for path in paths if not roots.is_ours(path)]


def shown(job_folders: Iterable[str]) -> list[str]:
    return [*(f"/{path}" for path in (*_SYSTEM, *_python())), *job_folders]


def own_part(tree: Tree, job: Job) -> Tree:
    """Without what lies under a mount, or would stand in the way of one or lead it elsewhere."""
    python, home = _python(), (job.rooted_in or "").lstrip("/")
    on_the_way = trees.parents([*_SYSTEM, *python, f"{home}/."])
    folders = (path for path in on_the_way if path == home or path in job.work)
    kept = {
        path: entry
        for path, entry in (tree | dict.fromkeys(folders, trees.FOLDER)).items()
        if not (roots.is_ours(path) or any(trees.lies_in(path, folder) for folder in python))
        and (entry.kind is Kind.FOLDER or path not in on_the_way)
    }
    return trees.without_implied_folders(kept)
