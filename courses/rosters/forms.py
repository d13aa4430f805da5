from functools import cache
from zoneinfo import available_timezones

from django import forms

from courses.rosters.models import Role


@cache
def _zones() -> list[tuple[str, str]]:
    return [
        (zone, zone.replace("_", " ")) for zone in sorted(available_timezones() - {"localtime"})
    ]


class CourseForm(forms.Form):
    name = forms.CharField(
        max_length=200, help_text="With its term, such as “Agents, spring 2027”."
    )
    time_zone = forms.ChoiceField(
        choices=_zones,
        initial="UTC",
        widget=forms.Select({"data-local-zone": ""}),
        help_text="Due dates are set and shown in this zone.",
    )


class PeopleForm(forms.Form):
    people = forms.CharField(
        widget=forms.Textarea({"rows": 4, "placeholder": "Ada Example <ada@example.edu>"}),
        help_text="Email addresses, one a line or with commas between. Names are optional.",
    )
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)
