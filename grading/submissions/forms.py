from typing import Any

from django import forms

from courses.forms import UploadField


class AgentForm(forms.Form):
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

    def settings_fields(self) -> list[forms.BoundField]:
        return list(self)[1:]

    def chosen(self) -> dict[str, Any]:
        """What was filled in, as agent.yaml would say it."""
        chosen = {
            name: value for name, value in self.cleaned_data.items() if value and name != "agent"
        }
        if "ignore" in chosen:
            chosen["ignore"] = [
                name.strip() for name in chosen["ignore"].split(",") if name.strip()
            ]
        return chosen

    @staticmethod
    def initial_from(chosen: dict[str, Any]) -> dict[str, Any]:
        return chosen | {"ignore": ", ".join(chosen.get("ignore", ()))} if chosen else {}
