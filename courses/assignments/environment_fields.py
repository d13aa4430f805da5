"""The form fields in which an instructor adds packages and variables."""

import re
from typing import Any

from django import forms
from pydantic import ValidationError

from agentcore.runs.environment import gateway_variables
from agentcore.runtimes import Packages


class _Lines(forms.CharField):
    def __init__(self, label: str, help_text: str) -> None:
        widget = forms.Textarea({"rows": 2, "spellcheck": "false"})
        super().__init__(
            label=label, help_text=help_text, required=False, max_length=5000, widget=widget
        )


class PackagesField(_Lines):
    def __init__(self, registry: str, label: str, help_text: str) -> None:
        super().__init__(label, help_text)
        self._registry = registry

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        text = re.sub(r"#.*", "", super().clean(value))
        # A space or comma parts two packages, unless it is inside a version range or the extras.
        text = re.sub(r"\[[^\]]*\]|\s*,?\s*[<>=!~]+\s*", lambda m: "".join(m[0].split()), text)
        names = [name for name in re.split(r"\s+|,(?![<>=!~]|[^\[]*\])", text) if name]
        try:
            Packages.model_validate({self._registry: names})
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise forms.ValidationError(f"{problem}.") from None
        return sorted(set(names))


class VariablesField(_Lines):
    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "\n".join(f"{name}={text}" for name, text in value.items())
        return value

    def clean(self, value: Any) -> dict[str, str]:
        variables = {}
        for line in filter(str.strip, super().clean(value).splitlines()):
            given = re.fullmatch(
                r"\s*(?:export )?([A-Za-z_]\w*)\s*=\s*([\"']?)(.*?)\2\s*", line, re.ASCII
            )
            if not given:
                raise forms.ValidationError(f"“{line[:60]}” must look like OPENAI_MODEL=$MODEL.")
            if given[1] in gateway_variables("", 0):
                raise forms.ValidationError(
                    f"{given[1]} is set by Thrice. Keys belong under Models."
                )
            variables[given[1]] = given[3]
        return variables
