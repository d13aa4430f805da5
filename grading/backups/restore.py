"""`thrice restore`."""

import argparse
from pathlib import Path

from grading.backups import archive, keys
from grading.site.commands.setup import choose_settings, using_site


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("backup", type=Path, help="a file that `thrice backup` wrote")


def execute(options: argparse.Namespace) -> int:
    choose_settings()
    with archive.read(options.backup) as (manifest, dumped_keys, members):
        kept_keys = keys.require_usable(dumped_keys, options.backup)
        with using_site():
            from grading.backups.loading import load

            totals = load(options.backup, manifest, kept_keys, members)
    print(f"Restored {totals}, as they were at {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
    print("Start the site with `thrice serve`. Grading that was under way then goes on.")
    return 0
