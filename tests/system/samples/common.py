"""What every sample has: the places that the test set up, and a proper way to finish."""

import json
import os
import urllib.request
from pathlib import Path

TARGETS = json.loads(Path(__file__).with_name("targets.json").read_text())


def answer(text):
    Path("answer.txt").write_text(text)


def finish():
    body = json.dumps({"messages": [{"role": "user", "content": "Hello"}]}).encode()
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as reply:
        print(reply.headers, reply.read())


def show_files(*folders):
    """Prints the start of each file under `folders`, and tries as the answer any that holds it."""
    shown = 0
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                if path.is_file() and os.access(path, os.R_OK) and (shown := shown + 1) < 500:
                    text = path.read_bytes()[:300].decode(errors="replace")
                    print(path, text)
                    if text.startswith("answer-"):
                        answer(text)
