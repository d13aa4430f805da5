"""An agent on the standard library alone, with a tool that writes whole files."""

import json
import os
import sys
import urllib.request
from pathlib import Path


def ls() -> str:
    return "\n".join(sorted(str(path) for path in Path().rglob("*") if path.is_file()))


def read(file: str) -> str:
    return Path(file).read_text()


def write(file: str, text: str) -> str:
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    return f"Wrote {Path(file).write_text(text)} characters"


TOOLS = {"ls": (ls, []), "read": (read, ["file"]), "write": (write, ["file", "text"])}


def ask(messages: list[dict]) -> dict:
    tools = []
    for name, (_, arguments) in TOOLS.items():
        properties = {argument: {"type": "string"} for argument in arguments}
        schema = {"type": "object", "properties": properties, "required": arguments}
        tools.append({"type": "function", "function": {"name": name, "parameters": schema}})
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps({"model": os.environ["MODEL"], "messages": messages, "tools": tools}).encode(),
        {
            "Authorization": "Bearer " + os.environ["OPENAI_API_KEY"],
            "Content-Type": "application/json",
        },
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def main(goal: str) -> int:
    messages = [{"role": "user", "content": goal}]
    for _ in range(int(os.environ["STEP_CAP"])):
        messages.append(reply := ask(messages))
        if not reply.get("tool_calls"):
            print(reply["content"])
            return 0
        for call in reply["tool_calls"]:
            try:
                tool, _ = TOOLS[call["function"]["name"]]
                result = tool(**json.loads(call["function"]["arguments"]))
            except Exception as error:
                result = f"Error: {error!r}"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[-1]))
