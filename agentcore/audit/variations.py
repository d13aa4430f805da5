"""Harmless variations of a task's reference, which a fair check accepts."""

import json
from contextlib import suppress

from agentcore.audit.bench import Ending
from agentcore.audit.edits import Edit, edits_of, ended
from agentcore.tasks import Task
from agentcore.trees import Tree


def variations(task: Task) -> dict[str, Ending]:
    """By what was varied."""
    varied: dict[str, Tree] = {}
    for edit in edits_of(task):
        if found := _varied(edit):
            varied.setdefault(found[0], {}).update(edit.holding(found[1]))
    return {name: Ending(task.solved | files, task.solved_reply) for name, files in varied.items()}


def _varied(edit: Edit) -> tuple[str, str] | None:
    if edit.is_source:
        return "a comment added", ended(edit.after) + edit.comment("Checked by hand.")
    if edit.language == ".json":
        with suppress(ValueError, RecursionError):
            value = json.loads(edit.after)
            for indent in (4, 2):
                text = json.dumps(value, indent=indent, ensure_ascii=edit.after.isascii()) + "\n"
                if text.strip() != edit.after.strip() and len(text) < 20 * len(edit.after) + 1000:
                    return "JSON re-indented", text.encode().decode()
    elif edit.language in (".txt", ".md", ".csv", ".tsv") and edit.after.strip():
        bare = edit.after.removesuffix("\n").removesuffix("\r")
        if not bare.endswith("\n"):
            return "the last line's end changed", ended(bare) if bare == edit.after else bare
    return None
