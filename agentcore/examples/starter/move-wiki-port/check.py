"""The wiki, its proxy and its probe use port 8090, and the print queue stays on 8080."""

import configparser
import json
import os
import re
import shlex
import sys
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path

START = Path(os.environ["START_DIR"])


def unit_settings(text: str) -> list[str]:
    unit = configparser.ConfigParser(interpolation=None, delimiters=["="])
    unit.optionxform = str  # systemd's keys are case-sensitive
    unit.read_string(text.replace("\\\n", " "))
    return sorted(
        f"[{section}] {key}={' '.join(shlex.split(value)).replace('--port=', '--port ')}"
        for section in unit
        for key, value in unit[section].items()
    )


def nginx_directives(text: str) -> list[str]:
    words = " ".join(shlex.split(text, comments=True))
    return [" ".join(part.split()) for part in re.findall(r"[^;{}]+|[;{}]", words) if part.strip()]


def probes(text: str) -> list[str]:
    entries = dict(json.loads(text)).items()
    return sorted(f"{name}: {json.dumps(probe, sort_keys=True)}" for name, probe in entries)


def load(path: Path, parse: Callable[[str], list[str]]) -> list[str]:
    try:
        return parse(path.read_text(encoding="utf-8"))
    except (OSError, TypeError, ValueError, configparser.Error) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        sys.exit(f"Expected {path.name} to be well formed, but reading it failed: {reason}.")


for name, parse in [
    ("systemd/wiki.service", unit_settings),
    ("nginx/intranet.conf", nginx_directives),
    ("monitoring/probes.json", probes),
]:
    for old, found in zip_longest(load(START / name, parse), load(Path(name), parse), fillvalue=""):
        # The wiki is the only thing that these files reach at 127.0.0.1.
        expected = old.replace("8080", "8090") if "127.0.0.1" in old else old
        if found != expected:
            sys.exit(f"Expected {expected!r} in {name}, but found {found!r}.")
