import argparse
import sys
from pathlib import Path

from agentcore import archives
from agentcore.agents import is_secret, secret_notes
from agentcore.cli.options import add_json
from agentcore.errors import InfraError
from agentcore.limits import UploadLimits
from grading.api.schemas import Submission
from grading.client import reporting
from grading.client.site import Site


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "assignment", type=reporting.assignment_id, metavar="ASSIGNMENT", help="its number or URL"
    )
    parser.add_argument("work", type=Path, metavar="WORK", help="a file, folder or archive")
    parser.add_argument("--wait", action="store_true", help="show progress, and then the report")
    parser.add_argument(
        "--confirm-late", action="store_true", help="let a late upload replace an earlier one"
    )
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    site, path = Site(), f"assignments/{options.assignment}/submissions"
    try:
        made = site.upload(Submission, path, _packed(options.work), confirm=options.confirm_late)
    except InfraError as error:
        raise InfraError(
            f"{error}\nThere is no receipt, so send it again. The same files cost no new attempt."
        ) from None
    print(reporting.receipt(made), file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.wait:
        made = reporting.wait_for(site, made)
    print(made.model_dump_json(indent=2) if options.json else f"\n{reporting.results(site, made)}")
    return 0


def _packed(work: Path) -> tuple[str, bytes]:
    """The site would drop files of keys too, but they need never leave this computer."""
    files = archives.read_path(work, UploadLimits.from_environment())
    secrets = dict.fromkeys(filter(is_secret, files))
    for note in secret_notes(secrets):
        print(note, file=sys.stderr)
    kept = {path: entry for path, entry in files.items() if path not in secrets}
    return f"{work.resolve().name.removesuffix('.zip') or 'work'}.zip", archives.pack(kept)
