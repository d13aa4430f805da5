"""A model provider on loopback, whose answers a test sets."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agentcore.gateway.endpoint import Endpoint

KEY = "sk-course-key-0123456789"


def says(text="Done.", calls=(), tokens=(10, 5), **extra):
    message = {"role": "assistant", "content": text, **extra}
    if calls:
        message["tool_calls"] = [
            {
                "id": id_,
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(given)},
            }
            for id_, name, given in calls
        ]
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return 200, {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}


def solves(request):
    """Solves the usual task through the `write` tool."""
    if request["messages"][-1]["role"] == "tool" or "tools" not in request:
        return says()
    return says(None, [("a", "write", {"file": "settings.txt", "text": "timeout=30\n"})])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.seen.append(
            (self.path, self.headers["Authorization"] or self.headers["x-api-key"])
        )
        answer = self.server.answer(body)
        if answer is None:
            return  # A dropped connection.
        status, content, *headers = answer
        data = json.dumps(content).encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in (("Content-Length", len(data)), *headers):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.endpoint = Endpoint(self.url, "course-model", KEY, may_be_private=True)
        self.answer = solves
        self.requests, self.seen = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
