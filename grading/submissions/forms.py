from typing import Any

from django import forms

from agentcore.text import series
from courses.assignments.models import Assignment
from courses.forms import NamesField, UploadField

_ABOUT_IT = ("agent", "confirm")


def asked_for(assignment: Assignment) -> list[str]:
    code = ["your agent" if assignment.wants_agent else "your code"] * assignment.wants_code
    suite = ["your tasks", "their run log"] * assignment.wants_suite
    return [*code, *assignment.named_files, *suite]


class UploadForm(forms.Form):
    agent = UploadField(
        label="Your agent",
        help_text="One source file, or an archive that starts from agent.*, main.* or index.*.",
    )
    goal = forms.ChoiceField(
        label="It takes its goal",
        required=False,
        choices=[("", "as its last argument"), ("stdin", "on standard input")],
    )
    exit_line = forms.CharField(
        label="Line that ends it",
        required=False,
        max_length=200,
        help_text="If it goes on prompting, such as exit or quit.",
    )
    ignore = NamesField(
        label="Its own log files",
        required=False,
        max_length=1000,
        help_text="With commas between, such as agent.log, logs/.",
    )
    command = forms.CharField(
        required=False,
        max_length=1000,
        help_text="Only if the entry point is not enough, such as python cli.py --task. "
        "All of these can be set in agent.yaml instead.",
    )

    def __init__(self, assignment: Assignment, is_late: bool, **options: Any) -> None:
        super().__init__(**options)
        self.button = "Upload agent"
        if not assignment.wants_only_agent:
            self.button, upload = "Upload", self.fields["agent"]
            upload.label = "Your work"
            upload.help_text = f"One archive with {series(asked_for(assignment))}."
        if is_late:
            self.fields["confirm"] = forms.BooleanField(
                label="Count it although it is late, in place of an earlier one", required=False
            )
        if assignment.fixed_command:
            del self.fields["command"]
        if not assignment.wants_agent:
            self.fields = {name: one for name, one in self.fields.items() if name in _ABOUT_IT}

    def settings_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in _ABOUT_IT]

    def chosen(self) -> dict[str, Any]:
        """What was filled in, as agent.yaml would say it."""
        own = self.settings_fields()
        return {field.name: value for field in own if (value := self.cleaned_data.get(field.name))}
