"""The full backup runs at 03:30 on Sundays, and the other jobs are as they were."""

import os
import re
import shlex
import sys
from pathlib import Path

# Cron spells Sunday as 0, 7 or "sun", and allows leading zeros.
SUNDAY_0330 = re.compile(r"0?30 0?3 \* (\*|1-12) (0?[07]|0,7|sun)", re.IGNORECASE)


def read_jobs(folder: Path) -> dict[str, list[tuple[str, dict[str, str]]]]:
    """Map each command to its schedules, each with the variables set above it."""
    try:
        lines = (folder / "crontab").read_text(encoding="utf-8").splitlines()
        entries = [shlex.split(line, comments=True) for line in lines]
    except (OSError, ValueError) as error:
        sys.exit(f"Expected a readable crontab, but reading it failed: {error}.")
    jobs, variables = {}, {}
    for words in filter(None, entries):
        if setting := re.fullmatch(r"(\w+) ?= ?(.*)", " ".join(words)):
            variables = variables | {setting[1]: setting[2]}
        else:
            jobs.setdefault(" ".join(words[5:]), []).append((" ".join(words[:5]), variables))
    return jobs


before, after = read_jobs(Path(os.environ["START_DIR"])), read_jobs(Path())
backup = next(command for command in before if command.endswith("--full"))

schedules = [schedule for schedule, _ in after.get(backup, [])]
if len(schedules) != 1 or not SUNDAY_0330.fullmatch(schedules[0]):
    found = " and ".join(map(repr, schedules)) or "no such job"
    sys.exit(f"Expected {backup!r} to run only at '30 3 * * 0', but found {found}.")

[(_, variables)] = before[backup]
expected = before | {backup: [(schedules[0], variables)]}
for command in expected | after:
    if after.get(command) != expected.get(command):
        sys.exit(
            "Expected only the full backup's schedule to change, "
            f"but the job {command!r} or the variables above it changed too."
        )
