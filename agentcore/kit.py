"""The starter kit: what a student needs to get the server's verdicts at home."""

from collections.abc import Sequence
from pathlib import Path

from agentcore import archives, documents, examples, trees
from agentcore.documents import Document, Text
from agentcore.limits import RunLimits, UploadLimits
from agentcore.runs.environment import Environment
from agentcore.tasks import Task, read_tasks
from agentcore.tasks.export import file_name, task_folder, yaml_file
from agentcore.tasks.upload import HARBOR_FILE
from agentcore.trees import Entry, Tree

ASSIGNMENT_FILE = "assignment.yaml"


class AssignmentFile(Document, frozen=True):
    """How an assignment runs its agents. Only the commands read it; the server has its own."""

    task_set: Text = ""
    probes: bool = False
    limits: RunLimits | None = None
    environment: Environment = Environment()


def read_assignment(tasks: Path) -> AssignmentFile:
    """From the tasks' folder or, when one task is run, the folder above it."""
    for path in (folder / ASSIGNMENT_FILE for folder in (tasks, tasks.resolve().parent)):
        if path.is_file():
            return documents.validate(
                AssignmentFile, str(path), documents.parse(path.name, path.read_bytes())
            )
        if not any((tasks / name).is_file() for name in ("task.yaml", HARBOR_FILE)):
            break
    return AssignmentFile()


def build_kit(public_tasks: Sequence[Task], trials: int, assignment: AssignmentFile) -> Tree:
    # With none of the assignment's own, one of the examples shows that an agent runs.
    public_tasks = (
        public_tasks or read_tasks(examples.STARTER_TASKS / "count-last-page", UploadLimits()).tasks
    )
    ignore = list(public_tasks[0].facts.ignore)
    settings = assignment.model_dump(mode="json", exclude_defaults=True)
    kit = {
        "README.md": Entry(examples.KIT.joinpath("README.md").read_bytes()),
        "agent/agent.py": Entry(examples.KIT.joinpath("skeleton.py").read_bytes()),
        "tasks/plan.yaml": yaml_file({"trials": trials, "ignore": ignore}),
        f"tasks/{ASSIGNMENT_FILE}": yaml_file(settings),
    }
    for task in public_tasks:
        kit |= trees.nested(task_folder(task), f"tasks/{file_name(task)}")
    return kit


def suite_kit(assignment: AssignmentFile) -> Tree:
    suite = archives.read_path(examples.KIT / "suite", UploadLimits())
    suite[ASSIGNMENT_FILE] = yaml_file(assignment.model_dump(mode="json", exclude_defaults=True))
    return trees.nested(suite, "suite")
