"""The same work for everyone: small tasks, and a model that solves each in five calls."""

import asyncio
import json
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

TRIALS = 3
GOAL = "Set the timeout to 30"
# Four tool calls and a last word, in each agent's own tools.
_SCRIPTS = {
    "list_files": [
        ("list_files", {"path": "."}),
        ("read_file", {"path": "README.md"}),
        ("read_file", {"path": "settings.txt"}),
        ("edit_file", {"path": "settings.txt", "old": "timeout=10", "new": "timeout=30"}),
    ],
    "ls": [
        ("ls", {}),
        ("read", {"file": "README.md"}),
        ("read", {"file": "settings.txt"}),
        ("write", {"file": "settings.txt", "text": "timeout=30\n"}),
    ],
}


def task_files(number: int) -> dict[str, str]:
    """A quarter of them are public."""
    check = 'import sys\nsys.exit("timeout=30" not in open("settings.txt").read().split())\n'
    return {
        f"task-{at}/{path}": text
        for at in range(number)
        for path, text in {
            "task.yaml": f"goal: {GOAL}\nallowed_changes: ['*.txt']\npublic: {at % 4 == 0}",
            "start/README.md": f"# Project {at}\n",
            "start/settings.txt": f"name=task-{at}\ntimeout=10\n",
            "reference/settings.txt": f"name=task-{at}\ntimeout=30\n",
            "check.py": check,
        }.items()
    }


@contextmanager
def model(seconds_a_call: float = 0, slips: float = 0) -> Iterator[str]:
    """Yields its URL. It runs in this process, whose CPU is never counted. `slips` is the share
    of runs in which it writes a wrong value.
    """

    async def answer(sent: web.BaseRequest) -> web.Response:
        request = await sent.json()
        step = sum(message["role"] == "tool" for message in request["messages"])
        message: dict[str, object] = {"role": "assistant", "content": "Done."}
        for name, given in _SCRIPTS[request["tools"][0]["function"]["name"]][step : step + 1]:
            value = "=31" if random.random() < slips else "=30"
            function = {"name": name, "arguments": json.dumps(given).replace("=30", value)}
            message["tool_calls"] = [{"id": f"c{step}", "type": "function", "function": function}]
        await asyncio.sleep(seconds_a_call)
        usage = {"prompt_tokens": 100, "completion_tokens": 10}
        return web.json_response({"choices": [{"index": 0, "message": message}], "usage": usage})

    async def start() -> asyncio.Server:
        return await loop.create_server(web.Server(answer), "127.0.0.1", 0, backlog=512)

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(start())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    finally:
        loop.call_soon_threadsafe(server.close)
