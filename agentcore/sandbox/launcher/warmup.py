"""Pays once for the work that every run of a kind would otherwise repeat."""

import contextlib
from collections.abc import Callable
from importlib import import_module
from typing import Any

_STANDARD = """
    argparse ast collections configparser csv dataclasses datetime difflib encodings.idna
    encodings.utf_8_sig html.parser json logging pathlib re shlex shutil sqlite3 subprocess
    tempfile textwrap threading tomllib traceback typing
"""
_QUESTION = [{"role": "user", "content": ""}]


def _client(kind: Any, answer: dict[str, Any]) -> Any:
    """The SDKs import modules and build their types on first use, so each rehearses a call."""
    kind(api_key="none").close()
    http = import_module("httpx2")
    transport = http.MockTransport(lambda _: http.Response(200, json=answer))
    return kind(api_key="none", http_client=http.Client(transport=transport))


def _openai() -> None:
    call = {"id": "", "type": "function", "function": {"name": "", "arguments": ""}}
    answer = {"choices": [{"message": {"role": "assistant", "tool_calls": [call]}}], "usage": {}}
    with _client(import_module("openai").OpenAI, answer) as client:
        client.chat.completions.create(model="", messages=_QUESTION, tools=[call]).model_dump()


def _anthropic() -> None:
    blocks = [{"type": "text", "text": ""}, {"type": "tool_use", "id": "", "name": "", "input": {}}]
    with _client(import_module("anthropic").Anthropic, {"content": blocks, "usage": {}}) as client:
        client.messages.create(model="", max_tokens=1, messages=_QUESTION).model_dump()


# By the top-level name that a program imports.
LIBRARIES: dict[str, Callable[[], object]] = {
    "anthropic": _anthropic,
    "httpx": lambda: import_module("httpx").Client().close(),
    "openai": _openai,
    "pytest": lambda: import_module("pytest"),
    "urllib": lambda: import_module("urllib.request"),
}


def prepare(libraries: list[str]) -> None:
    for module in _STANDARD.split():
        # Some Python builds lack a module. A program that needs it will say so itself.
        with contextlib.suppress(ImportError):
            import_module(module)
    for name in libraries:
        # An assignment's packages may have brought a version that rehearses differently.
        with contextlib.suppress(Exception):
            LIBRARIES[name]()
