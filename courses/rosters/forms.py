from datetime import date
from functools import cache
from zoneinfo import available_timezones

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from agentcore.errors import InputError
from courses.forms import NamesField, UploadField
from courses.rosters.models import Role
from courses.rosters.pasted import read_people
from courses.sheets.people import Roster, is_email, read_roster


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


class SettingsForm(CourseForm):
    time_zone = forms.ChoiceField(choices=_zones, help_text="Deadlines keep their moment.")
    slip_days = forms.IntegerField(
        min_value=0,
        max_value=365,
        help_text="Late days that cost a student nothing, spent in order of due date.",
    )
    grade_lines = NamesField(
        label="Grade lines, in %",
        required=False,
        help_text="The gradebook flags a grade that a rerun is likely to take across one.",
    )

    def clean_grade_lines(self) -> list[float]:
        number = forms.FloatField(min_value=0, max_value=100)
        lines = {
            number.clean(line.rstrip("% ") or "%") for line in self.cleaned_data["grade_lines"]
        }
        return sorted(int(line) if line.is_integer() else line for line in lines)


class CopyForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="With its term.")
    first_due = forms.DateField(
        label="The first assignment is due on",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        validators=[MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2200, 1, 1))],
        help_text="Every date moves by as many days, and keeps its time of day.",
    )
    draw_again = forms.BooleanField(
        label="Draw the starter set's hidden tasks afresh", required=False, initial=True
    )


class ImportForm(forms.Form):
    file = UploadField(
        label="A class list",
        required=False,
        help_text="From Canvas, Moodle, Blackboard, Brightspace or Gradescope, or any CSV or xlsx.",
    )
    people = forms.CharField(
        label="Or email addresses",
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "Ada Example <ada@example.edu>"}),
        help_text="One a line or with commas between. Names are optional.",
    )
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)
    domain = forms.CharField(
        label="Email domain",
        required=False,
        max_length=200,
        help_text="Only for a list that has logins and no addresses, such as example.edu.",
    )

    def clean_domain(self) -> str:
        domain = str(self.cleaned_data["domain"]).lstrip("@").lower()
        if domain and not is_email(f"a@{domain}"):
            raise forms.ValidationError("Give what follows the @, such as example.edu.")
        return domain

    def roster(self) -> Roster:
        file, pasted = self.cleaned_data["file"], self.cleaned_data["people"]
        if bool(file) == bool(pasted):
            raise InputError("Choose a file or paste addresses, and not both.")
        return read_roster(file.name, file.read()) if file else Roster(read_people(pasted))


class PlaceForm(forms.Form):
    name = forms.CharField(max_length=200, required=False, help_text="In this course's lists.")
    role = forms.TypedChoiceField(
        choices=Role.choices, coerce=Role, help_text="A higher role needs a new invitation link."
    )
    student_id = forms.CharField(label="Student ID", max_length=200, required=False)
    login = forms.CharField(max_length=200, required=False, help_text="In your LMS.")
    sections = NamesField(required=False, max_length=1000, help_text="With commas between.")
