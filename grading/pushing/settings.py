"""Fills in the assignment form from assignment.yaml, so that both go by the same rules."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from agentcore import documents
from agentcore.errors import InputError
from agentcore.text import storable
from courses.assignments.environment_fields import PackagesField, VariablesField
from courses.assignments.forms import AssignmentForm
from courses.assignments.models import Assignment
from courses.deadlines.fields import MinuteField
from courses.forms import NamesField
from courses.rosters.models import Course
from courses.tasksets.models import TaskSetVersion

_RENAMED = {
    **{"due_at": "due", "opens_at": "opens", "cutoff_at": "cutoff"},
    **{"task_set_version": "task_set", "provider": "model"},
    **{"wants_suite": "suite", "with_probes": "probes"},
}
KEYS = {name: _RENAMED.get(name, name) for name in AssignmentForm.base_fields}
_FIELDS = {key: name for name, key in KEYS.items()}
_DRAFT = "draft"
_TRUTH = TypeAdapter(bool)
_WITH_TIME = re.compile(r"\d{4}-\d\d?-\d\d?[ T]+\d\d?:\d\d.*")


def stays_a_draft(given: Mapping[str, Any]) -> bool:
    return _truth(_DRAFT, given.get(_DRAFT, False))


def read_settings(
    course: Course, old: Assignment | None, given: Mapping[str, Any]
) -> dict[str, Any]:
    """The fields of a new assignment, or those of an old one that are given."""
    if strange := [key for key in given if key not in (*_FIELDS, _DRAFT)]:
        raise InputError(documents.unknown(strange[0], "setting", [*_FIELDS, _DRAFT]))
    with timezone.override(course.zone):
        typed = {
            _FIELDS[key]: _typed(course, key, value)
            for key, value in given.items()
            if key != _DRAFT
        }
        blank = AssignmentForm(course, None, str(typed.get("task_set_version")))
        blank.initial["task_set_version"] = None
        if old:
            blank.initial = {name: getattr(old, name) for name in KEYS}
        form = AssignmentForm(
            course, None, None, data={one.name: one.value() for one in blank} | typed
        )
        if not form.is_valid():
            raise InputError(*(f"`{KEYS[one.name]}`: {it}" for one in form for it in one.errors))
    fields = {name: form.cleaned_data[name] for name in (typed if old else KEYS)}
    if old and fields.get("earlier") == old:
        raise InputError("`earlier`: An assignment cannot follow itself.")
    return fields


def _truth(key: str, value: Any) -> bool:
    try:
        return _TRUTH.validate_python(value)
    except ValidationError:
        raise InputError(f"`{key}` must be true or false.") from None


def _typed(course: Course, key: str, value: Any) -> Any:
    """As a person would have typed it into the form."""
    field = AssignmentForm.base_fields[_FIELDS[key]]
    if isinstance(field, forms.BooleanField):
        return _truth(key, value)
    takes = VariablesField if isinstance(value, dict) else NamesField | PackagesField
    parts = value.values() if isinstance(value, dict) else value
    if isinstance(field, takes) and all(isinstance(one, str) for one in parts):
        return storable(field.prepare_value(value))
    if not isinstance(value, str):
        raise InputError(f"`{key}` cannot hold a list, or further `name: value` lines.")
    if value in ("", "null", "~"):
        return ""
    if isinstance(field, MinuteField) and not _WITH_TIME.fullmatch(value):
        raise InputError(f"`{key}` needs a day and a time, such as 2027-03-01 23:59.")
    text = storable(str(value))
    return _named(course, key, text) if isinstance(field, forms.ModelChoiceField) else text


def _named(course: Course, key: str, name: str) -> int | str:
    if key == "task_set":
        versions = TaskSetVersion.objects.filter(task_set__course=course, task_set__name=name)
        found = list(versions.order_by("-number").values_list("pk", flat=True)[:1])
    elif key == "earlier":
        named = course.assignments.filter(Q(folder=name) | Q(folder="", title=name))
        found = list(named.values_list("pk", flat=True))
    elif name == "scripted":
        return ""
    else:
        found = list(course.providers.filter(model=name).values_list("pk", flat=True))
    if len(found) != 1:
        raise InputError(f"`{key}`: The course has {len(found) or 'none'} named {name}.")
    return found[0]
