"""An agent that streams its replies, and has a shell as its only tool."""

import json
import os
import subprocess
import sys

from openai import OpenAI

SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
BASH = {"name": "bash", "description": "Run a command in the project.", "parameters": SCHEMA}


def ask(client: OpenAI, history: list[dict]) -> dict:
    text, calls = "", {}
    tools = [{"type": "function", "function": BASH}]
    for chunk in client.chat.completions.create(
        model=os.environ["MODEL"], messages=history, tools=tools, stream=True
    ):
        delta = chunk.choices[0].delta
        print(delta.content or "", end="")
        text += delta.content or ""
        for part in delta.tool_calls or []:
            function = {"name": part.function.name, "arguments": ""}
            new = {"id": part.id, "type": "function", "function": function}
            call = calls.setdefault(part.index, new)
            call["function"]["arguments"] += part.function.arguments or ""
    return {"role": "assistant", "content": text, "tool_calls": list(calls.values()) or None}


def bash(arguments: str) -> str:
    try:
        command = json.loads(arguments)["command"]
        done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=30)
    except Exception as error:
        return f"Error: {error!r}"
    return f"exit {done.returncode}\n{done.stdout}{done.stderr}"[:10_000]


def main(goal: str) -> int:
    client, history = OpenAI(), [{"role": "user", "content": goal}]
    for _ in range(int(os.environ["STEP_CAP"])):
        history.append(reply := ask(client, history))
        if not reply["tool_calls"]:
            return 0
        for call in reply["tool_calls"]:
            result = bash(call["function"]["arguments"])
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[-1]))
