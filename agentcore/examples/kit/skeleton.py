"""Your agent. It starts in the task's folder, with the goal as its last argument."""

import os
import sys

from openai import OpenAI


def list_files(path: str) -> str:
    return "\n".join(sorted(os.listdir(path)))


# 1. Tools. Add one that reads a file, and one that edits or writes a file.
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "list_files",
            "description": "List the files in a folder.",
            "parameters": {
                "type": "object",
                "properties": {"path": {"type": "string"}},
                "required": ["path"],
            },
        },
    },
]


def main(goal: str) -> int:
    # 2. The model client. Its address and key come from the environment.
    client = OpenAI()
    # 3. The history. The model knows only what is in it.
    history = [{"role": "user", "content": goal}]
    # 4. The loop. This asks once. Run each of reply.tool_calls, add the reply and the results to
    #    the history, and ask again, at most STEP_CAP times. Return 0 when the model calls no tool.
    response = client.chat.completions.create(
        model=os.environ["MODEL"], messages=history, tools=TOOLS
    )
    reply = response.choices[0].message
    print(reply.content or reply.tool_calls)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[-1]))
