"""Anthropic's ready-made tools that run in the agent, as functions that any model can use."""

from agentcore.gateway.conversation import Tool

_TEXT = {"type": "string"}
_SCHEMAS = {
    "bash": ("Run a command in a bash shell.", {"command": _TEXT}, ["command"]),
    "text_editor": (
        "View a file or folder, create a file from file_text, replace the one occurrence of "
        "old_str with new_str, or insert insert_text after line insert_line.",
        {
            "command": {"type": "string", "enum": ["view", "create", "str_replace", "insert"]},
            **dict.fromkeys(("path", "file_text", "old_str", "new_str", "insert_text"), _TEXT),
            "insert_line": {"type": "integer"},
            "view_range": {"type": "array", "items": {"type": "integer"}},
        },
        ["command", "path"],
    ),
}


def client_tool(kind: str, name: str) -> Tool | None:
    """`kind` is a versioned type, such as `bash_20250124`."""
    if not (known := _SCHEMAS.get(kind.rpartition("_")[0])):
        return None
    description, properties, required = known
    parameters = {"type": "object", "properties": properties, "required": required}
    return Tool(name=name, description=description, parameters=parameters)
