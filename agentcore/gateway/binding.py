"""Works out which of an agent's declared tools does what, whatever they are called."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from agentcore.gateway.conversation import Tool


class Skill(StrEnum):
    LIST = "list"
    READ = "read"
    EDIT = "edit"
    WRITE = "write"
    DELETE = "delete"
    SHELL = "shell"
    FINISH = "finish"


_FINISHING = {"finish", "submit", "final", "done", "complete", "completion", "terminate"}
# The words that mark a tool's name, and the arguments that it cannot do without.
_SKILLS = {
    Skill.LIST: ("list ls listdir tree dir directory", ()),
    Skill.READ: ("read cat view open show get load", ("path",)),
    Skill.EDIT: ("edit replace patch modify update change", ("path", "old", "new")),
    Skill.WRITE: ("write create save put overwrite edit update", ("path", "content")),
    Skill.DELETE: ("delete remove rm unlink", ("path",)),
    Skill.SHELL: ("bash shell sh terminal command cmd exec execute run", ("command",)),
}
_ARGUMENTS = {
    "old": "old search find original before",
    "new": "new replace replacement after",
    "content": "content contents text data body code",
    "path": "path file filename filepath dir directory folder name",
    "command": "command cmd script",
}
_EMPTY: dict[str, Any] = {"string": "", "boolean": False, "array": [], "object": {}}


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def is_finishing(name: str, declared: Collection[str] = ()) -> bool:
    return name in declared or not _FINISHING.isdisjoint(_words(name))


@dataclass(frozen=True)
class Binding:
    tool: Tool
    names: dict[str, str]  # what the tool calls each of our arguments

    def arguments(self, **values: str) -> dict[str, Any]:
        properties, required = _schema(self.tool)
        given = {self.names[key]: value for key, value in values.items() if key in self.names}
        return {name: _filler(properties.get(name)) for name in required} | given


def bind(tools: Sequence[Tool], finish_tools: Collection[str]) -> dict[Skill, Binding]:
    bound: dict[Skill, Binding] = {}
    # Of `read_file` and `read_file_lines`, the plainer one is the safer guess.
    for tool in sorted(tools, key=lambda tool: len(_schema(tool)[1])):
        words = _words(tool.name)
        if is_finishing(tool.name, finish_tools):
            properties, required = _schema(tool)
            texts = [
                name for name in (*required, *properties) if _filler(properties.get(name)) == ""
            ]
            bound.setdefault(Skill.FINISH, Binding(tool, {"text": texts[0]} if texts else {}))
            continue
        about_folders = words & {"dir", "directory", "folder"}
        for skill, (marks, needs) in _SKILLS.items():
            if skill is Skill.LIST and words & {"make", "create", "delete", "remove", "change"}:
                continue
            names = _argument_names(tool, needs or ("path",))
            fits = words & set(marks.split()) and names.keys() >= set(needs)
            if fits and (skill is Skill.LIST or not about_folders):
                bound.setdefault(skill, Binding(tool, names))
                break
    return bound


def _argument_names(tool: Tool, wanted: Sequence[str]) -> dict[str, str]:
    properties, required = _schema(tool)
    free = sorted(properties, key=lambda name: name not in required)
    names = {}
    for ours, marks in _ARGUMENTS.items():
        matches = (name for mark in marks.split() for name in free if mark in _words(name))
        if ours in wanted and (theirs := next(matches, None)):
            names[ours] = theirs
            free.remove(theirs)
    return names


def _schema(tool: Tool) -> tuple[dict[str, Any], list[str]]:
    """Agents write their own schemas, so any part may have any shape."""
    properties, required = tool.parameters.get("properties"), tool.parameters.get("required")
    properties = dict(list(properties.items())[:50]) if isinstance(properties, dict) else {}
    return properties, [
        name for name in properties if isinstance(required, list) and name in required
    ]


def _filler(schema: Any) -> Any:
    """A harmless value for an argument that the tool requires and we have no use for."""
    if not isinstance(schema, dict):
        return ""
    if "default" in schema:
        return schema["default"]
    if isinstance(choices := schema.get("enum"), list) and choices:
        return choices[0]
    kind = schema.get("type", None if "anyOf" in schema else "string")
    return _EMPTY.get(kind, 0) if isinstance(kind, str) else None
