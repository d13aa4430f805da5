from typing import Any

from django import forms

from agentcore.text import series
from courses.assignments.models import Assignment
from courses.forms import UploadField, comma_separated


def asked_for(assignment: Assignment) -> list[str]:
    code = ["your agent" if assignment.wants_agent else "your code"] * assignment.wants_code
    suite = ["your tasks", "plan.yaml", "your run log if you have one"] * assignment.wants_suite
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
    ignore = forms.CharField(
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

    def __init__(self, assignment: Assignment, **options: Any) -> None:
        super().__init__(**options)
        self.button = "Upload agent"
        if not assignment.wants_only_agent:
            self.button, upload = "Upload", self.fields["agent"]
            upload.label = "Your work"
            upload.help_text = f"One archive with {series(asked_for(assignment))}."
        if assignment.fixed_command:
            del self.fields["command"]
        if not assignment.wants_agent:
            self.fields = {"agent": self.fields["agent"]}

    def settings_fields(self) -> list[forms.BoundField]:
        return list(self)[1:]

    def chosen(self) -> dict[str, Any]:
        """What was filled in, as agent.yaml would say it."""
        chosen = {
            name: value for name, value in self.cleaned_data.items() if value and name != "agent"
        }
        if "ignore" in chosen:
            chosen["ignore"] = comma_separated(chosen["ignore"])
        return chosen

    @staticmethod
    def initial_from(chosen: dict[str, Any]) -> dict[str, Any]:
        return chosen | {"ignore": ", ".join(chosen.get("ignore", ()))} if chosen else {}
