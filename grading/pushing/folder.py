"""Reads a course folder, and stores its files. Nothing in the course changes yet."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from agentcore import documents, trees
from agentcore.errors import InputError
from agentcore.text import decoded
from agentcore.trees import Kind, Tree
from courses.materials.actions import MaterialRole, flawed_agent_name, read_material
from courses.tasksets.actions import StoredSet, read_task_set
from grading.pushing.layout import ASSIGNMENTS, TASK_SETS
from grading.rubrics.items import TYPES, Item

SETTINGS, RUBRIC, _INSTRUCTIONS = "assignment.yaml", "rubric.yaml", "instructions.md"
_README = "readme.md"
_MATERIALS = {role.value.replace("_", "-"): role for role in MaterialRole}
_PARTS = (SETTINGS, RUBRIC, _INSTRUCTIONS, *_MATERIALS)


@dataclass(frozen=True)
class Described:
    """What an assignment's folder says. What it leaves out stays as it is."""

    name: str
    settings: dict[str, Any]
    rubric: list[Item] | None
    materials: dict[MaterialRole, Any]


@contextmanager
def in_path(path: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*(f"{path}: {problem}" for problem in error.problems)) from None


def read_folder(tree: Tree) -> tuple[dict[str, StoredSet], list[Described]]:
    top = _children(trees.unwrapped(tree, keep=(TASK_SETS, ASSIGNMENTS)))
    sets, assignments = (_folders(part, top.get(part, {})) for part in (TASK_SETS, ASSIGNMENTS))
    if not (sets or assignments):
        raise InputError(f"There is no folder under {TASK_SETS}/ or {ASSIGNMENTS}/.")
    stored, described = {}, []
    for name, files in sets.items():
        with in_path(f"{TASK_SETS}/{name}"):
            stored[name[:200]] = read_task_set(files, name)
    for name, files in assignments.items():
        with in_path(f"{ASSIGNMENTS}/{name}"):
            described.append(_describe(name, files))
    return stored, described


def _folders(part: str, tree: Tree) -> dict[str, Tree]:
    found = _children(tree)
    for name in found.keys() & tree.keys():
        if tree[name].kind is not Kind.FOLDER and name.lower() != _README:
            raise InputError(f"{part}/{name} must be a folder, and not a file, archive or link.")
    return {name: files for name, files in found.items() if files}


def _children(tree: Tree) -> dict[str, Tree]:
    """What is in each, by name. A file has nothing in it, and hidden ones are passed over."""
    found: dict[str, Tree] = defaultdict(dict)
    for path, entry in sorted(tree.items()):
        name, _, rest = path.partition("/")
        if not name.startswith("."):
            found[name] |= {rest: entry} if rest else {}
    return dict(found)


def _describe(name: str, files: Tree) -> Described:
    parts = _children(files)
    if strange := [one for one in parts if one not in _PARTS and one.lower() != _README]:
        raise InputError(documents.unknown(strange[0], "part", _PARTS))
    if linked := [one for one in parts if one in files and files[one].kind is Kind.LINK]:
        raise InputError(f"{linked[0]} is a link. Put the thing itself here.")
    if SETTINGS not in files:
        raise InputError(f"There is no {SETTINGS}.")
    if not isinstance(given := documents.parse(SETTINGS, files[SETTINGS].data), dict):
        raise InputError(f"{SETTINGS} must be a list of `name: value` lines.")
    settings = {key.strip().lower(): value for key, value in given.items()}
    if len(settings) < len(given):
        raise InputError(f"{SETTINGS} gives a setting twice, in different capitals.")
    # Or a file that was emptied by mistake would publish a draft.
    if missing := [key for key in ("title", "due") if key not in settings]:
        raise InputError(f"{SETTINGS}: `{missing[0]}` is missing.")
    if _INSTRUCTIONS in files:
        if "instructions" in settings:
            raise InputError(f"Give the instructions in {_INSTRUCTIONS} or {SETTINGS}, not both.")
        settings["instructions"] = decoded(_INSTRUCTIONS, files[_INSTRUCTIONS].data)
    rubric = _rubric(documents.parse(RUBRIC, files[RUBRIC].data)) if RUBRIC in files else None
    materials = {}
    for folder in parts.keys() & _MATERIALS.keys():
        with in_path(folder):
            materials[_MATERIALS[folder]] = _material(_MATERIALS[folder], parts[folder])
    return Described(name, settings, rubric, materials)


def _material(role: MaterialRole, files: Tree) -> Any:
    if not files:
        raise InputError("It must be a folder with files in it.")
    if role is not MaterialRole.FLAWED_AGENT:
        return read_material(role, "", files)
    return {
        flawed_agent_name(name): read_material(role, name, inside or {name: files[name]})
        for name, inside in _children(files).items()
    }


def _rubric(rows: Any) -> list[Item]:
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"{RUBRIC} must be a list of items, each starting with `- id:`.")
    items = []
    for number, row in enumerate(rows, 1):
        where, fields = f"{RUBRIC}, item {number}", {key.lower(): row[key] for key in row}
        # Marks and regrade requests go by the id, so it must not change from one push to the next.
        if missing := [name for name in ("id", "type", "points") if not fields.get(name)]:
            raise InputError(f"{where}: `{missing[0]}` is missing.")
        if not (kind := TYPES.get(str(fields["type"]))):
            raise InputError(f"{where}: {documents.unknown(str(fields['type']), 'type', TYPES)}")
        if strange := [name for name in fields if name not in kind.model_fields]:
            raise InputError(
                f"{where}: {documents.unknown(strange[0], 'field', kind.model_fields)}"
            )
        item = documents.validate(kind, where, fields)
        items.append(item.model_copy(update={"points": round(item.points, 2)}))
    return items
