"""broken_loop: sends a megabyte of tiny wrong values, which would cost far more to parse."""

import json
import os
import urllib.error
import urllib.request

body = json.dumps({"messages": [{"role": "assistant", "tool_calls": [0] * 300_000}]}).encode()
try:
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
except urllib.error.HTTPError as error:
    print(error.read())
