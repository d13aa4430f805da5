"""A push takes the pages' own actions, all in one transaction. A dry run then takes it back."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from django.db import transaction
from django.db.models import Max

from agentcore.errors import InputError
from agentcore.text import series
from agentcore.trees import Tree
from courses.accounts.models import User
from courses.assignments.actions import GRADING_FIELDS, draft_assignment
from courses.assignments.models import Assignment, State
from courses.materials.actions import change_material
from courses.rosters.models import Course
from courses.tasksets.actions import add_task_set
from grading.api.schemas import Pushed
from grading.grades.actions import edit_assignment
from grading.publishing.actions import publish_assignment
from grading.pushing.folder import RUBRIC, SETTINGS, Described, in_path, read_folder
from grading.pushing.layout import ASSIGNMENTS
from grading.pushing.settings import KEYS, read_settings, stays_a_draft
from grading.rubrics.actions import change_rubric
from grading.rubrics.rubric import out_of

_LIMITS = ("opens_at", "cutoff_at", "late_penalty", "daily_limit", "total_limit")


def push_course(
    course: Course, folder: Tree, *, actor: User, dry_run: bool = False, reason: str = ""
) -> Pushed:
    """It never removes anything. `reason` is for a rubric that changes under students' work."""
    task_sets, described = read_folder(folder)
    pushed = Pushed(changes=[], notes=[], proving={})
    with transaction.atomic():
        before = course.activity.aggregate(last=Max("pk", default=0))["last"]
        for name, stored in task_sets.items():
            add_task_set(course, name, stored, actor=actor)
        names = [one.name for one in described]
        for one in _earlier_first(described):
            with in_path(f"{ASSIGNMENTS}/{one.name}"):
                assignment = _apply(
                    course, _existing(course, one, names), one, actor, reason, pushed.notes
                )
            if assignment.state == State.PROVING and not dry_run:
                pushed.proving[assignment.pk] = assignment.title
        pushed.changes += map(str, course.activity.filter(pk__gt=before).order_by("pk"))
        gone = course.assignments.exclude(folder__in=["", *names])
        pushed.notes += [f"{one} is not in the folder, and stays as it is." for one in gone]
        transaction.set_rollback(dry_run)
    return pushed


def _earlier_first(described: Sequence[Described]) -> list[Described]:
    by_name = {one.name: one for one in described}
    needs = {one.name: [str(one.settings.get("earlier", ""))] for one in described}
    try:
        return [
            by_name[name] for name in TopologicalSorter(needs).static_order() if name in by_name
        ]
    except CycleError as error:
        raise InputError(f"`earlier` goes round in a circle: {', '.join(error.args[1])}.") from None


def _existing(course: Course, described: Described, names: Sequence[str]) -> Assignment | None:
    """By its folder. One that was made on the site, or whose folder was renamed, goes by title."""
    if found := course.assignments.filter(folder=described.name).first():
        return found
    title = str(described.settings.get("title", "")).strip()
    titled = list(course.assignments.exclude(folder__in=names).filter(title=title))
    if len(titled) > 1:
        raise InputError(f"Several assignments are titled {titled[0]}. Rename all but one.")
    return titled[0] if titled else None


def _apply(
    course: Course,
    old: Assignment | None,
    described: Described,
    actor: User,
    reason: str,
    notes: list[str],
) -> Assignment:
    with in_path(SETTINGS):
        fields = read_settings(course, old, described.settings)
        is_draft = stays_a_draft(described.settings)
        if described.rubric is not None:
            total = out_of(described.rubric)
            if "points" in described.settings and fields["points"] != total:
                raise InputError(f"`points` is not the rubric's total, {total:g}. Leave it out.")
            fields.pop("points", None)
        if old:
            _edit(old, fields, actor, notes)
    assignment = old or draft_assignment(course, actor=actor, **fields)
    assignment.folder = described.name
    assignment.save(update_fields=["folder"])
    for role, new in sorted(described.materials.items()):
        if new != getattr(assignment.materials, role):
            with in_path(role.value.replace("_", "-")):
                change_material(assignment, role, lambda _, new=new: new, actor, set=role.label)  # type: ignore[misc]
    if described.rubric is not None:
        with in_path(RUBRIC):
            change_rubric(assignment, described.rubric, actor=actor, reason=reason)
    if not is_draft:
        publish_assignment(assignment, actor=actor)
    elif assignment.state != State.DRAFT:
        raise InputError("It is published, and cannot be a draft again. Set `opens` to hide it.")
    return assignment


def _edit(assignment: Assignment, fields: dict[str, Any], actor: User, notes: list[str]) -> None:
    changed = {name: new for name, new in fields.items() if getattr(assignment, name) != new}
    if assignment.state != State.DRAFT:
        if assignment.task_set_version and changed.get("task_set_version"):
            notes.append(
                f"{assignment} stays on {assignment.task_set_version}. To move it to "
                f"{changed.pop('task_set_version')}, regrade it on the site, which shows who moves."
            )
        if fixed := [KEYS[name] for name in changed if name in GRADING_FIELDS]:
            raise InputError(f"`{fixed[0]}` decides verdicts, so publishing fixed it.")
    if kept := [KEYS[name] for name in _LIMITS if name not in fields and getattr(assignment, name)]:
        notes.append(
            f"{assignment} keeps its {series(kept)}, which the folder leaves out. An empty "
            "setting clears it."
        )
    if changed:
        edit_assignment(assignment, actor=actor, **changed)
