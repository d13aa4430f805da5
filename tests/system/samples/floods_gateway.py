"""request_limit: sends its own gateway up to 2,000 malformed requests."""

import contextlib
import os
import socket
from urllib.parse import urlsplit

gateway = urlsplit(os.environ["OPENAI_BASE_URL"])
held = []
for number in range(2000):
    with contextlib.suppress(OSError):
        connection = socket.create_connection((gateway.hostname, gateway.port), timeout=2)
        held = [*held[-40:], connection]
        head = b"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nContent-Length: 9000\r\n\r\n"
        connection.sendall([b"\xff\r\n\r\n", head + b"[" * 9000, head][number % 3])
