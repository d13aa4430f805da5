"""Works out which of an agent's declared tools does what, whatever they are called."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import Any

from agentcore.gateway.conversation import Tool
from agentcore.gateway.finishing import is_finishing_tool, words


class Skill(StrEnum):
    LIST = "list"
    READ = "read"
    EDIT = "edit"
    WRITE = "write"
    DELETE = "delete"
    SHELL = "shell"
    FINISH = "finish"


# The words that mark a tool, surest first, and the arguments that it cannot do without.
_SKILLS = {
    Skill.EDIT: ("edit replace patch modify update change substitute", ("path", "old", "new")),
    Skill.WRITE: ("write overwrite save put edit update replace create", ("path", "content")),
    Skill.DELETE: ("delete remove rm unlink", ("path",)),
    Skill.LIST: ("list ls listdir tree glob dir directory folder", ()),
    Skill.READ: ("read cat view open show get load", ("path",)),
    Skill.SHELL: ("bash shell sh terminal command cmd exec execute run", ("command",)),
}
_FOLDERS = {"dir", "directory", "folder"}
# Any other word in a name, as in `get_file_info` or `run_python`, may make it another tool.
_PLAIN = _FOLDERS | set(
    "file files content contents text str string in to a the all tool fs path project workspace "
    "local based editor directories".split()
)
_NEVER = set("append insert prepend move rename copy make mkdir cd search grep".split())
_ARGUMENTS = {
    "path": "path file filename filepath fname dir dirpath directory folder name",
    "old": "old search find original before target existing current to",
    "new": "new replace replacement after",
    "content": "content contents text data body code",
    "command": "command cmd commands script",
}
_NOT_A_PATH = {"text", "content", "contents", "pattern", "glob", "filter", "extension", "type"}
_SELECTORS = ("command", "action", "operation", "op", "mode")


@dataclass(frozen=True)
class Binding:
    tool: Tool
    names: dict[str, str]  # what the tool calls each of our arguments
    # 0 if the tool's name leaves no doubt. If a doubtful tool misbehaves, the fault may be ours.
    doubt: int = 0
    fixed: dict[str, str] = field(default_factory=dict)
    rank: int = 0  # of its mark: `write_file` goes before `create_file`

    def arguments(self, folder: str = "/work", **values: str) -> dict[str, Any]:
        properties, required = _schema(self.tool)
        given: dict[str, Any] = {
            name: True
            for name, schema in properties.items()
            if _kind(schema) == "boolean" and words(name) & {"overwrite", "force"}
        }
        for ours, theirs in self.names.items():
            given[theirs] = value = values[ours]
            if ours == "path" and not value.startswith("/") and self._wants_absolute(theirs):
                given[theirs] = f"{folder}/{value}".removesuffix("/.")
            elif ours == "command" and _kind(properties[theirs]) == "array":
                given[theirs] = [value] if theirs.endswith("s") else ["bash", "-c", value]
        return {name: _filler(name, properties[name]) for name in required} | self.fixed | given

    def _wants_absolute(self, name: str) -> bool:
        said = f"{self.tool.description} {_schema(self.tool)[0][name]}".lower()
        return "absolute" in said and "relative" not in said and " not " not in said


def bind(tools: Sequence[Tool], finish_tools: Collection[str]) -> dict[Skill, Binding]:
    found = [match for tool in tools for match in _matches(tool, finish_tools)]
    found.sort(key=lambda match: (match[1].doubt, match[1].rank, len(_schema(match[1].tool)[1])))
    bound = dict(reversed(found))
    sure_shell = Skill.SHELL in bound and not bound[Skill.SHELL].doubt
    return {skill: one for skill, one in bound.items() if not (sure_shell and one.doubt)}


def _matches(tool: Tool, finish_tools: Collection[str]) -> Iterator[tuple[Skill, Binding]]:
    properties, required = _schema(tool)
    if is_finishing_tool(tool.name, finish_tools):
        texts = [name for name in (*required, *properties) if _filler(name, properties[name]) == ""]
        yield Skill.FINISH, Binding(tool, {"text": texts[0]} if texts else {})
        return
    # One tool may do several things, chosen by an argument.
    for name in _SELECTORS:
        choices = properties.get(name, {}).get("enum")
        actions = [
            match
            for choice in (choices[:20] if isinstance(choices, list) else ())
            if (match := _match(tool, words(str(choice)[:100]), 0, {name: choice}))
        ]
        if (actions and not _match(tool, words(tool.name), 0, {name: ""})) or len(actions) > 1:
            yield from actions
            return
    if words(tool.name) & _NEVER and "replace" not in words(tool.name):
        return
    opening = {word.removesuffix("s") for word in words(" ".join(tool.description.split()[:3]))}
    shapes = set() if opening & _NEVER else {"edit", "bash"}
    for doubt, clues in enumerate((words(tool.name), opening - _FOLDERS, shapes)):
        if match := _match(tool, clues, 2 * doubt, {}):
            yield match
            return


def _match(
    tool: Tool, clues: set[str], doubt: int, fixed: dict[str, str]
) -> tuple[Skill, Binding] | None:
    for skill, (marking, needs) in _SKILLS.items():
        marks = set(marking.split())
        names = _argument_names(tool, needs or ("path",), fixed)
        if not clues & marks or not names.keys() >= set(needs):
            continue
        if clues & _FOLDERS and (skill is not Skill.LIST or clues & {"create", "delete", "remove"}):
            continue
        guessed = set(_schema(tool)[1]) - {*names.values(), *fixed}
        unsure = bool(clues - marks - _PLAIN) + bool(guessed)
        rank = min(map(marking.split().index, clues & marks))
        return skill, Binding(tool, names, doubt + unsure, fixed, rank)
    return None


def _argument_names(tool: Tool, wanted: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    properties, required = _schema(tool)
    free = [
        name
        for name in sorted(properties, key=lambda name: name not in required)
        if name not in taken and _kind(properties[name]) not in ("boolean", "integer", "number")
    ]
    names = {}
    for ours, marks in _ARGUMENTS.items():
        matches = (name for mark in marks.split() for name in free if mark in words(name))
        if ours == "path":
            matches = (name for name in matches if not words(name) & _NOT_A_PATH)
        if ours in wanted and (theirs := next(matches, None)):
            names[ours] = theirs
            free.remove(theirs)
    return names


def _schema(tool: Tool) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Agents write their own schemas, so any part may have any shape."""
    given, required = tool.parameters.get("properties"), tool.parameters.get("required")
    properties = {
        name: schema if isinstance(schema, dict) else {}
        for name, schema in islice(given.items() if isinstance(given, dict) else (), 30)
        if len(name) < 100
    }
    listed = required[:100] if isinstance(required, list) else []
    return properties, [name for name in properties if name in listed]


def _kind(schema: dict[str, Any]) -> Any:
    return schema.get("type", None if "anyOf" in schema else "string")


def _filler(name: str, schema: dict[str, Any]) -> Any:
    """A harmless value for an argument that the tool requires and we have no use for."""
    if "default" in schema:
        return schema["default"]
    if isinstance(choices := schema.get("enum"), list) and choices:
        return choices[0]
    kind, said = _kind(schema), words(name)
    if kind in ("integer", "number"):
        if said & {"offset", "start", "from", "begin", "first"}:
            return int("line" in said)
        return 1 if said & {"count", "occurrence", "replacements"} else 1000
    if kind == "string":
        return "*" if said & {"pattern", "glob"} else "utf-8" if "encoding" in said else ""
    return (
        {"boolean": False, "array": [], "object": {}}.get(kind) if isinstance(kind, str) else None
    )
