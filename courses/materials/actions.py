import ast
import posixpath
import re
from collections.abc import Callable
from typing import IO, Any

from django.conf import settings
from django.db import models, transaction

from agentcore import archives, trees
from agentcore.agents import is_secret, load_agent
from agentcore.errors import InputError
from agentcore.tasks import Task
from agentcore.tasks.checks import TestsCheck, test_files
from agentcore.tasks.task import Facts
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment, State
from courses.auditlog.actions import record
from courses.files import store_tree
from courses.materials.records import Materials
from courses.tasksets.models import TaskRevision

MOST_FLAWED_AGENTS, MOST_TEST_FILES = 10, 30


class Role(models.TextChoices):
    """Named as the fields of `Materials` are."""

    PROVIDED = "provided", "Provided files"
    TESTS = "tests", "Hidden tests"
    COURSE_AGENT = "course_agent", "The course's agent"
    FLAWED_AGENT = "flawed_agents", "A flawed agent"


def add_material(
    assignment: Assignment, role: Role, *, actor: User, file_name: str, stream: IO[bytes]
) -> None:
    """It replaces what had that role, or the flawed agent of that name."""
    new: Any
    if role is Role.TESTS:
        new = read_tests(file_name, stream)
    elif role is Role.PROVIDED:
        tree = archives.read_upload(file_name, stream, settings.UPLOAD_LIMITS)
        if secret := next(filter(is_secret, tree), None):
            raise InputError(f"Students can read provided files, so leave {secret} out.")
        # An archive of a folder is named after it. Any other folder is part of the layout.
        stem = file_name.partition(".")[0]
        wrapped = all(path.startswith(f"{stem}/") for path in tree)
        new = store_tree(trees.subtree(tree, stem) if wrapped else tree)
    else:
        tree = archives.read_upload(file_name, stream, settings.UPLOAD_LIMITS)
        new = store_tree(load_agent(tree).files)

    def with_it(old: Materials) -> Any:
        if role is not Role.FLAWED_AGENT:
            return new
        agents = old.flawed_agents | {file_name.partition(".")[0][:100] or "agent": new}
        if len(agents) > MOST_FLAWED_AGENTS:
            raise InputError(f"An assignment may have {MOST_FLAWED_AGENTS} flawed agents.")
        return agents

    _change(assignment, role, with_it, actor, added=file_name)


def remove_material(assignment: Assignment, role: Role, name: str, *, actor: User) -> None:
    def without_it(old: Materials) -> Any:
        if role is Role.FLAWED_AGENT:
            return {other: digest for other, digest in old.flawed_agents.items() if other != name}
        return getattr(Materials(), role)

    _change(assignment, role, without_it, actor, removed=name or role.label)


@transaction.atomic
def _change(
    assignment: Assignment, role: Role, new: Callable[[Materials], Any], actor: User, **details: str
) -> None:
    reread(assignment)
    if assignment.state != State.DRAFT:
        raise InputError("What decides verdicts is fixed once publishing starts.")
    changed = assignment.materials.model_copy(update={role.value: new(assignment.materials)})
    assignment.stored_materials = changed.model_dump(exclude_defaults=True)
    assignment.save(update_fields=["stored_materials"])
    record("changed materials of", assignment, actor=actor, course=assignment.course, **details)


def read_tests(file_name: str, stream: IO[bytes]) -> dict[str, str]:
    """Stores each test file as a group, which runs in a jail of its own."""
    tree = trees.unwrapped(archives.read_upload(file_name, stream, settings.UPLOAD_LIMITS))
    if not (files := test_files(tree)):
        raise InputError("There are no test_*.py files here. Each such file is one group of tests.")
    if len(files) > MOST_TEST_FILES:
        raise InputError(f"{len(files)} test files are past the limit of {MOST_TEST_FILES}.")
    for path in (path for path in tree if path.endswith(".py")):
        try:
            ast.parse(tree[path].data, path)
        except (SyntaxError, ValueError) as error:
            raise InputError(f"Nobody could pass these tests: {error}.") from None
    groups: dict[str, Task] = {}
    for path in files:
        stem = posixpath.basename(path)[:-3]
        name = (re.sub(r"(?i)^tests?_?|_tests?$", "", stem) or stem)[:100]
        check = TestsCheck(type="tests", files=(f"checks/{path}",))
        facts = Facts(id=name, kind="tests", goal=f"Pass the tests in {path}.", checks=(check,))
        if name in groups:
            raise InputError(f"Two test files would both be the group “{name}”. Rename one.")
        groups[name] = Task(facts, {}, trees.nested(tree, "checks"), {})
    digests = {name: store_tree(group.to_tree()) for name, group in groups.items()}
    TaskRevision.objects.of(list(groups.values()))
    return digests
