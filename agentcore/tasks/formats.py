"""The fields of `task.yaml`, `thrice.yaml` and `plan.yaml`."""

from typing import Annotated, Any

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from agentcore.documents import Document, Paths, RelativePath, Text

Label = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Labels(Document, frozen=True):
    """What a course says about a task of any format."""

    id: Label | None = None
    kind: Label = "task"
    public: bool = False
    must_pass: bool = False
    trials: PositiveInt | None = None


class TaskFile(Labels, frozen=True):
    goal: Annotated[Text, Field(pattern=r"\S")]
    allowed_changes: Paths = ()
    start_state: RelativePath | None = None
    check: RelativePath | None = None
    checks: Any = None
    reference_solution: RelativePath | None = None
    reference_deletes: Paths = ()
    reference_reply: Text = ""
    severity: Text = ""
    setup: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _input_is_the_goal(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if {"input", "goal"} <= fields.keys():
            raise ValueError("`input` is another name for `goal`. Keep one")
        return {"goal" if name == "input" else name: value for name, value in fields.items()}


class PlanFile(Document, frozen=True):
    trials: PositiveInt = 3
    step_cap: Annotated[int, Field(gt=0, le=1000)] | None = None
    time_limit: Annotated[float, Field(gt=0, le=86_400)] | None = None
    ignore: Paths = ()
    task: Any = None
    tasks: Any = None
    # Descriptions for people, which Thrice accepts and does not read.
    project: Any = None
    workspace: Any = None
    task_mix: Any = None
    run_passes_when: Any = None
    task_passes_when: Any = None
    log_per_run: Any = None
    report: Any = None
