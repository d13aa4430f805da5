"""Writes tasks back out as folders, which load to the same revisions."""

import json
import re

import yaml

from agentcore import trees
from agentcore.tasks.formats import Labels
from agentcore.tasks.task import Task
from agentcore.tasks.upload import LABELS_FILE
from agentcore.trees import Entry, Tree


def yaml_file(fields: object) -> Entry:
    return Entry(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True).encode())


def file_name(task: Task) -> str:
    """Safe on any system, and different for each task of a set."""
    name = re.sub(r"[^a-z0-9_-]", "_", task.id.lower())
    plain = name == task.id and name not in ("start", "reference", "checks", "venv", "node_modules")
    return name if plain else f"{name}.{task.digest[:8]}"


def task_folder(task: Task, public: bool = True) -> Tree:
    """Without `ignore`, which belongs in the plan."""
    fields = task.facts.model_dump(mode="json", exclude_defaults=True, exclude={"ignore"})
    fields["public"] = public
    if task.facts.harbor:
        labels = {name: fields[name] for name in Labels.model_fields if name in fields}
        return task.source | {LABELS_FILE: yaml_file(labels)}
    # JSON is YAML too, and keeps the types of the values that checks expect.
    as_json = Entry(json.dumps(fields, indent=2, ensure_ascii=False).encode())
    return {
        "task.yaml": as_json if task.facts.checks else yaml_file(fields),
        **(trees.nested(task.start, "start") or {"start": trees.FOLDER}),
        **trees.nested(task.reference, "reference"),
        **task.check_files,
    }
