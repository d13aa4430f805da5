"""A site's two keys, which come from the environment or else from files in its data folder."""

import os
import shlex
from pathlib import Path

from django.conf import settings

from agentcore.errors import InputError
from grading.backups.archive import KEYS, Damaged
from grading.site.data import private_draft

_FILES = {"THRICE_SECRET_KEY": "secret.key", "THRICE_ENCRYPTION_KEY": "encryption.key"}


def _in_use(variable: str) -> str:
    return str(getattr(settings, variable.removeprefix("THRICE_")))


def dump() -> bytes:
    return "".join(f"{name}={shlex.quote(_in_use(name))}\n" for name in _FILES).encode()


def require_usable(dumped: bytes, path: Path) -> dict[str, str]:
    """Returns those that belong in files. Call it before the settings are first read."""
    keys = dict(word.partition("=")[::2] for word in shlex.split(dumped.decode()))
    if keys.keys() != _FILES.keys():
        raise Damaged(path, f"its {KEYS} lacks a key")
    given = [name for name in keys if os.environ.get(name)]
    # Otherwise the settings would refuse first, with the advice to make new keys.
    wrong = [name for name in keys if name not in given and os.environ.get("DATABASE_URL")]
    if wrong := wrong or [name for name in given if _in_use(name) != keys[name]]:
        raise InputError(
            f"{' and '.join(wrong)} must be as in the backup, or the site could not open its "
            "sessions, links and providers' keys. Put the lines that this prints in every "
            "machine's environment, and restore again:\n"
            f"  tar -xzOf {shlex.quote(str(path))} {KEYS}"
        )
    return {name: key for name, key in keys.items() if name not in given}


def keep(keys: dict[str, str]) -> None:
    for name, key in keys.items():
        with private_draft(settings.DATA / _FILES[name]) as file:
            file.write(key.encode())
