"""The `thrice` command. It imports only the subcommand asked for, so `run` loads no Django."""

import argparse
import gc
import io
import json
import sys
from collections.abc import Sequence
from importlib import import_module

from agentcore.errors import InfraError, InputError
from agentcore.text import printable
from grading.site.collector import calm_collector

_COMMANDS = {
    "demo": ("grading.site.commands.demo", "Start the site and a worker with a sample course."),
    "serve": ("grading.site.commands.serve", "Start the site and a worker."),
    "worker": ("grading.site.commands.worker", "Start a worker alone."),
    "backup": ("grading.backups.backup", "Save the database, files and keys, while the site runs."),
    "restore": ("grading.backups.restore", "Fill an empty site from a backup."),
    "doctor": ("agentcore.cli.doctor", "Say what this host lacks, and the fix."),
    "run": ("agentcore.cli.run", "Grade an agent on a set of tasks, as the server does."),
    "check": ("agentcore.cli.check", "Prove tasks sound."),
    "report": ("agentcore.cli.report", "Print the report of a run log."),
    "gate": ("agentcore.cli.gate", "Compare two run logs, and fail if the new one falls short."),
    "login": ("grading.client.login", "Keep a token for a site on this computer."),
    "submit": ("grading.client.submit", "Hand work in to an assignment."),
    "status": ("grading.client.status", "Show what is due, or your latest submission's report."),
    "push": ("grading.client.push", "Publish a course folder."),
    "roster": ("courses.sheets.command", "Print what importing a class list would read."),
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog="thrice", description="Grades AI agents.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module_name, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in arguments[:1]:
            gc.disable()
            module = import_module(module_name)
            calm_collector()
            module.configure(command)
            command.set_defaults(execute=module.execute)
    options = parser.parse_args(arguments)
    _allow_many_files()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return int(options.execute(options))
    except (InputError, InfraError) as error:
        print(printable(str(error)), file=sys.stderr)
        if getattr(options, "json", False):
            print(json.dumps({"error": str(error)}))
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130


def _allow_many_files() -> None:
    """Each run in progress holds several descriptors, and the usual soft limit is 1,024."""
    if sys.platform != "linux":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < (wanted := 16_384 if hard == resource.RLIM_INFINITY else min(hard, 16_384)):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
