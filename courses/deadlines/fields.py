from datetime import UTC, datetime
from typing import Any

from django import forms

from agentcore.errors import InputError


def require_likely_year(moment: datetime) -> datetime:
    if not 2000 <= moment.year <= 2200:
        raise InputError("Check the year.")
    return moment.astimezone(UTC)


class MinuteField(forms.DateTimeField):
    """Use it with the course's time zone active."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")

    def clean(self, value: Any) -> datetime | None:
        moment: datetime | None = super().clean(value)
        try:
            return moment and require_likely_year(moment)
        except InputError as error:
            raise forms.ValidationError(error.problems) from None


class DeadlineField(MinuteField):
    """An upload at 23:59:30 is in time for 23:59."""

    def clean(self, value: Any) -> datetime | None:
        moment = super().clean(value)
        return moment and moment.replace(second=59, microsecond=999_999)
