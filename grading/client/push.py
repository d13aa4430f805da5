import argparse
import sys
from functools import partial
from pathlib import Path

from pydantic_core import to_json

from agentcore import archives, trees
from agentcore.cli.options import add_json
from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.text import printable
from grading.api.schemas import Publishing, Pushed
from grading.client.reporting import id_in
from grading.client.site import Site
from grading.pushing.layout import ASSIGNMENTS, TASK_SETS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "course", type=partial(id_in, "course"), metavar="COURSE", help="its number or URL"
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a course folder")
    parser.add_argument("--dry-run", action="store_true", help="say what would change")
    parser.add_argument("--reason", default="", help="for students, if a rubric in use changes")
    add_json(parser)


def execute(options: argparse.Namespace) -> int:
    site, file = Site(), ("course.zip", _packed(options.folder))
    path = f"courses/{options.course}/push"
    pushed = site.upload(Pushed, path, file, dry_run=options.dry_run, reason=options.reason)
    out = sys.stderr if options.json else sys.stdout
    lines = ["A dry run, so nothing was changed. A push would do this:"] * options.dry_run
    lines += [*(pushed.changes or ["Nothing: the course is as the folder says."]), *pushed.notes]
    print(printable("\n".join(lines)), file=out, flush=True)
    unsound = {}
    for pk, title in pushed.proving.items():
        answers = site.watch(Publishing, f"assignments/{pk}/publishing")
        ended = next(one for one in answers if one.state != "proving")
        if ended.state != "published":
            unsound[title] = ended.problems
        said = f"{title} is {'not ' * (title in unsound)}published."
        print(printable("\n  ".join([said, *ended.problems])), file=out, flush=True)
    if options.json:
        document = {"changes": pushed.changes, "notes": pushed.notes, "unsound": unsound}
        print(to_json(document, indent=2).decode())
    return int(bool(unsound))


def _packed(folder: Path) -> bytes:
    files: trees.Tree = {}
    for name in (TASK_SETS, ASSIGNMENTS):
        if (folder / name).is_dir() and any((folder / name).iterdir()):
            read = archives.read_path(folder / name, UploadLimits.from_environment())
            files |= trees.nested(read, name)
    if not files:
        raise InputError(f"{folder} has no {TASK_SETS}/ or {ASSIGNMENTS}/ folder.")
    return archives.pack(files)
