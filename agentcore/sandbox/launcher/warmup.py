"""Pays once for the imports that every run of a kind would otherwise repeat."""

import importlib

_STANDARD = """
    argparse ast collections configparser csv dataclasses datetime difflib encodings.idna
    encodings.utf_8_sig html.parser json logging pathlib re shlex shutil sqlite3 subprocess
    tempfile textwrap threading tomllib traceback typing
"""
# By the top-level name that a program imports: what using it goes on to load.
LIBRARIES = {
    "anthropic": "anthropic anthropic.resources.messages httpcore2",
    "httpx": "httpx httpcore",
    "openai": "openai openai.resources.chat openai.resources.responses httpcore2",
    "pytest": "pytest",
    "urllib": "urllib.request",
}


def prepare(libraries: list[str]) -> None:
    for modules in (_STANDARD, *(LIBRARIES[name] for name in libraries)):
        for module in modules.split():
            try:
                importlib.import_module(module)
            except ImportError:
                # Some Python builds lack a module. A program that needs it will say so itself.
                continue
