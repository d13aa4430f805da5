"""Harbour ends up with an upload timeout of 45, and no station's other settings change."""

import configparser
import os
import sys
from pathlib import Path


def read_settings(folder: Path, station: str) -> dict[str, str]:
    """Layer the files as the station does, since it is the result that matters."""
    parser = configparser.ConfigParser(interpolation=None)
    for name in ["defaults.ini", f"stations/{station}.ini"]:
        try:
            parser.read_string((folder / name).read_text(encoding="utf-8"), name)
        except (OSError, ValueError, configparser.Error) as error:
            reason = str(error).splitlines()[0].rstrip(".")
            sys.exit(f"Expected {name} to be valid INI, but reading it failed: {reason}.")
    return {f"[{part}] {key}": value for part in parser for key, value in parser[part].items()}


for station in ["ws-02", "ws-01", "ws-03"]:
    expected = read_settings(Path(os.environ["START_DIR"]), station)
    if expected["[station] name"] == "Harbour":
        expected["[upload] timeout"] = "45"
    found = read_settings(Path(), station)
    for key in expected | found:
        if found.get(key) != expected.get(key):
            sys.exit(
                f"Expected {key} for {expected['[station] name']} ({station}) to be "
                f"{expected.get(key, 'unset')}, but it is {found.get(key, 'unset')}."
            )
