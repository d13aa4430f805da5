"""A minimal agent: a model client, three file tools, a history and a capped loop."""

import json
import os
import sys
from pathlib import Path

from openai import OpenAI

SYSTEM = "You change the project in the current folder. Look first, and change only what is asked."


def inside(path: str) -> Path:
    if not (target := Path(path).resolve()).is_relative_to(Path.cwd()):
        raise ValueError(f"{path} is outside the project")
    return target


def list_files(path: str) -> str:
    """List every file under a folder. The project's own folder is "."."""
    files = (file for file in inside(path).rglob("*") if file.is_file())
    return "\n".join(sorted(os.path.relpath(file) for file in files))


def read_file(path: str) -> str:
    """Read a text file."""
    return inside(path).read_text()


def edit_file(path: str, old: str, new: str) -> str:
    """Replace the one occurrence of `old` with `new`. To create a file, leave `old` empty."""
    target = inside(path)
    text = target.read_text() if old or target.exists() else ""
    if text.count(old) != 1:
        raise ValueError(f"`old` must occur exactly once in {path}")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text.replace(old, new))
    return f"Saved {path}"


TOOLS = {tool.__name__: tool for tool in (list_files, read_file, edit_file)}


def declare(name: str) -> dict:
    arguments = {key: {"type": "string"} for key in TOOLS[name].__annotations__ if key != "return"}
    schema = {"type": "object", "properties": arguments, "required": list(arguments)}
    function = {"name": name, "description": TOOLS[name].__doc__, "parameters": schema}
    return {"type": "function", "function": function}


def use(name: str, arguments: str) -> str:
    try:
        return TOOLS[name](**json.loads(arguments))
    except Exception as error:  # The model can often recover, if it is told the truth.
        return f"Error: {type(error).__name__}: {error}"


def main(goal: str) -> int:
    client = OpenAI()
    history = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": goal}]
    for _ in range(int(os.environ["STEP_CAP"])):
        response = client.chat.completions.create(
            model=os.environ["MODEL"], messages=history, tools=[declare(name) for name in TOOLS]
        )
        reply = response.choices[0].message
        history.append(reply.model_dump(exclude_none=True))
        if not reply.tool_calls:
            print(reply.content)
            return 0
        for call in reply.tool_calls:
            result = use(call.function.name, call.function.arguments)
            history.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[-1]))
