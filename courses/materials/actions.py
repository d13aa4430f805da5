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
from agentcore.trees import Tree
from courses.accounts.models import User
from courses.assignments.actions import reread
from courses.assignments.models import Assignment, State
from courses.auditlog.actions import record
from courses.files import store_tree
from courses.materials.records import Materials
from courses.tasksets.models import TaskRevision

MOST_FLAWED_AGENTS, MOST_TEST_FILES = 10, 30


class MaterialRole(models.TextChoices):
    """Named as the fields of `Materials` are."""

    PROVIDED = "provided", "Provided files"
    TESTS = "tests", "Hidden tests"
    COURSE_AGENT = "course_agent", "The course's agent"
    FLAWED_AGENT = "flawed_agents", "A flawed agent"


def read_material(role: MaterialRole, file_name: str, upload: Tree) -> Any:
    """Stores it, and returns what `Materials` would hold for it."""
    if role is MaterialRole.TESTS:
        return read_tests(upload)
    if role is not MaterialRole.PROVIDED:
        return store_tree(load_agent(upload).files)
    if secret := next(filter(is_secret, upload), None):
        raise InputError(f"Students can read provided files, so leave {secret} out.")
    # An archive of a folder is named after it. Any other folder is part of the layout.
    stem = file_name.partition(".")[0]
    wrapped = all(path.startswith(f"{stem}/") for path in upload)
    return store_tree(trees.subtree(upload, stem) if wrapped else upload)


def flawed_agent_name(file_name: str) -> str:
    return file_name.partition(".")[0][:100] or "agent"


def add_material(
    assignment: Assignment, role: MaterialRole, *, actor: User, file_name: str, stream: IO[bytes]
) -> None:
    """It replaces what had that role, or the flawed agent of that name."""
    upload = archives.read_upload(file_name, stream, settings.UPLOAD_LIMITS)
    new = read_material(role, file_name, upload)

    def with_it(old: Materials) -> Any:
        is_one_of_many = role is MaterialRole.FLAWED_AGENT
        return old.flawed_agents | {flawed_agent_name(file_name): new} if is_one_of_many else new

    change_material(assignment, role, with_it, actor, added=file_name)


def remove_material(assignment: Assignment, role: MaterialRole, name: str, *, actor: User) -> None:
    def without_it(old: Materials) -> Any:
        if role is MaterialRole.FLAWED_AGENT:
            return {other: digest for other, digest in old.flawed_agents.items() if other != name}
        return getattr(Materials(), role)

    change_material(assignment, role, without_it, actor, removed=name or role.label)


@transaction.atomic
def change_material(
    assignment: Assignment,
    role: MaterialRole,
    new: Callable[[Materials], Any],
    actor: User,
    **details: str,
) -> None:
    reread(assignment)
    if assignment.state != State.DRAFT:
        raise InputError("What decides verdicts is fixed once publishing starts.")
    changed = assignment.materials.model_copy(update={role.value: new(assignment.materials)})
    if len(changed.flawed_agents) > MOST_FLAWED_AGENTS:
        raise InputError(f"An assignment may have {MOST_FLAWED_AGENTS} flawed agents.")
    assignment.stored_materials = changed.model_dump(exclude_defaults=True)
    assignment.save(update_fields=["stored_materials"])
    record("changed materials of", assignment, actor=actor, course=assignment.course, **details)


def read_tests(upload: Tree) -> dict[str, str]:
    """Stores each test file as a group, which runs in a jail of its own."""
    tree = trees.unwrapped(upload)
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
