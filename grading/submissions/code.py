"""Finds a student's code among the other files of an upload."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection

from agentcore import trees
from agentcore.agents import INTERPRETERS
from agentcore.trees import Kind, Tree

_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from +([\w.]+) +import|import +([\w., ]+))")
_RESULTS = ("report.html", "report.json", "runs.jsonl", "transcripts")


def places_wanted(files: Tree, *, laid_over: bool = False) -> set[str]:
    """The paths, without endings, at which an instructor's files expect the student's."""
    places = trees.folders(files) if laid_over else set()
    for path in (path for path in files if path.endswith(".py")):
        for one, some in _IMPORT.findall(files[path].data):
            for name in filter(bytes.strip, (one or some).split(b",")):
                module = name.split()[0].decode().strip(".").replace(".", "/")
                places.add(posixpath.join(posixpath.dirname(path) * laid_over, module))
    return places - {""}


def without_papers(files: Tree, handed_in: Collection[str]) -> Tree:
    """Without reports and results, unless the code names them, so that they redraw no run."""
    folders = [posixpath.dirname(path) for path in files if path.endswith("report.json")]
    results = {posixpath.join(folder, name) for folder in folders for name in _RESULTS}
    said = _sources(files)
    return {
        path: entry
        for path, entry in files.items()
        if not trees.lies_in_any(path, results)
        and (path not in handed_in or _is_source(path) or posixpath.basename(path).encode() in said)
    }


def rooted(files: Tree, wanted: Collection[str]) -> Tree | None:
    """The folder in which most of the wanted places are, if any is."""
    votes: Counter[str] = Counter()
    modules = {re.sub(r"(/__init__)?\.py$", "", path) for path in files if path.endswith(".py")}
    for places, weight in ((modules, 2), (trees.folders(files), 1)):
        for place in places:
            for root in ["", *trees.ancestors(place)]:
                votes[root] += weight * (place[len(root) :].lstrip("/") in wanted)
    best = min(votes, key=lambda root: (-votes[root], len(root), root), default="")
    if not votes[best]:
        return None
    return trees.subtree(files, best) if best else files


def agent_folder(files: Tree) -> Tree:
    """As in the starter kit, unless there is code above it or it names a folder beside it."""
    own = trees.subtree(files, "agent")
    beside = {path.partition("/")[0] for path in trees.folders(files)} - {"agent"}
    said = _sources(own)
    if any(_is_source(path) for path in files if "/" not in path) or "__init__.py" in own:
        return files
    return files if not own or any(name.encode() in said for name in beside) else own


def has_files(files: Tree) -> bool:
    return any(entry.kind is Kind.FILE for entry in files.values())


def _is_source(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in INTERPRETERS


def _sources(files: Tree) -> bytes:
    return b"\n".join(entry.data for path, entry in files.items() if _is_source(path))
