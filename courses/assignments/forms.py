from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings

from agentcore import documents
from agentcore.agents import AgentFile
from agentcore.errors import InputError
from agentcore.tasks import Plan
from courses.assignments.actions import GRADING_FIELDS
from courses.assignments.environment_fields import PackagesField, VariablesField
from courses.assignments.models import Assignment, Counts, State, SuiteAgent
from courses.budgets.forms import dollars_field, tokens_field
from courses.deadlines.fields import DeadlineField, MinuteField
from courses.forms import NamesField, PointsField
from courses.providers.models import Provider
from courses.rosters.models import Course
from courses.tasksets.models import TaskSetVersion


class AssignmentForm(forms.Form):
    """Use it with the course's time zone active."""

    title = forms.CharField(max_length=200)
    instructions = forms.CharField(
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 7}),
        help_text="In Markdown.",
    )
    due_at = DeadlineField(label="Due")
    opens_at = MinuteField(
        label="Opens", required=False, help_text="Empty means as soon as it is published."
    )
    cutoff_at = DeadlineField(
        label="Cut-off", required=False, help_text="Empty means that nothing is accepted late."
    )
    late_penalty = PointsField(
        label="Penalty, in % a day",
        required=False,
        max_value=100,
        help_text="Of the points earned. Any part of a day is a day.",
    )
    takes_slip_days = forms.BooleanField(
        label="Students may spend the course's slip days on it", required=False, initial=True
    )
    counts = forms.ChoiceField(
        label="The submission that counts",
        required=False,
        choices=Counts.choices,
        help_text="The best rewards luck: at 20 tasks of three runs, five uploads of one agent can "
        "add 11 points. On a live model it goes by public tasks.",
    )
    daily_limit = forms.IntegerField(
        label="Attempts a day", required=False, min_value=1, max_value=10**6
    )
    total_limit = forms.IntegerField(
        label="Attempts in all", required=False, min_value=1, max_value=10**6
    )
    team_size = forms.IntegerField(
        label="Most in a team", required=False, min_value=1, max_value=50, initial=1
    )
    points = PointsField(initial=100)
    task_set_version = forms.ModelChoiceField(
        TaskSetVersion.objects.none(),
        label="Task set",
        required=False,
        empty_label="None: no agent is graded on your tasks",
    )
    wants_suite = forms.BooleanField(
        label="Students hand in an eval suite",
        required=False,
        help_text="Their own tasks, which Thrice proves sound and tries flawed agents on. "
        "For a suite alone, ask for no agent above.",
    )
    suite_agent = forms.ChoiceField(
        label="On a live model, suites are run with",
        required=False,
        choices=SuiteAgent.choices,
        help_text="The course's agent is Thrice's reference, unless you add one under Materials.",
    )
    earlier = forms.ModelChoiceField(
        Assignment.objects.none(),
        label="Earlier assignment",
        required=False,
        empty_label="None",
        help_text="A rubric's gates compare with the student's submission to it.",
    )
    named_files = NamesField(
        label="Files to hand in",
        required=False,
        max_length=1000,
        help_text="With commas between, such as report.pdf. Use report.* for any ending.",
    )
    fixed_command = forms.CharField(
        label="Command that starts every agent",
        required=False,
        max_length=1000,
        help_text="Such as python main.py, if you provide main.py under Materials.",
    )
    provider = forms.ModelChoiceField(
        Provider.objects.none(),
        label="Model",
        required=False,
        empty_label="Scripted model (no key needed)",
        help_text="The scripted model tests an agent's loop and tools, not its prompt. "
        "On a live model, hidden tasks run once, after the due date.",
    )
    trials = forms.IntegerField(
        min_value=1,
        max_value=settings.UPLOAD_LIMITS.max_trials,
        help_text="Runs of each task. A task passes when all of them do.",
    )
    with_probes = forms.BooleanField(
        label="Run the loop probes",
        required=False,
        initial=True,
        help_text="Free scenarios that tell a student what is wrong with their loop. They earn "
        "points only if the rubric says so.",
    )
    rubric_checks_count = forms.BooleanField(
        label="Tasks' rubric checks count toward verdicts",
        required=False,
        help_text="People must then judge each run, until a model judge has earned your trust.",
    )

    pypi_packages = PackagesField("pypi", "Extra PyPI packages", "Such as smolagents or rich>=13.")
    npm_packages = PackagesField("npm", "Extra npm packages", "Such as zod or ai@5.")
    variables = VariablesField(
        "Environment variables", "One a line, such as OPENAI_MODEL=$MODEL. Students can read them."
    )

    run_tokens = tokens_field("Tokens for a run", min_value=1000, initial=100_000)
    run_dollars = dollars_field("Dollars for a run", min_value=Decimal("0.0001"), decimal_places=4)
    student_tokens = tokens_field("Tokens for a student", initial=5_000_000)
    student_dollars = dollars_field(
        "Dollars for a student",
        help_text="Only public runs count. Once this is spent, a student cannot upload.",
    )

    FOLDED = {
        "Opening and late work": ("opens_at", "cutoff_at", "late_penalty", "takes_slip_days"),
        "Attempts and teams": ("counts", "daily_limit", "total_limit", "team_size"),
        "Other parts": (
            "named_files",
            "fixed_command",
            "suite_agent",
            "earlier",
            "rubric_checks_count",
        ),
        "Packages and variables": ("pypi_packages", "npm_packages", "variables"),
        "Budgets on a live model": (
            "run_tokens",
            "run_dollars",
            "student_tokens",
            "student_dollars",
        ),
    }

    def __init__(
        self, course: Course, assignment: Assignment | None, version_id: str | None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        fields: dict[str, Any] = self.fields
        fields["due_at"].help_text = f"In the course's time zone, {course.time_zone}."
        versions = TaskSetVersion.objects.filter(task_set__course=course).order_by("-pk")
        fields["task_set_version"].queryset = versions.select_related("task_set")
        fields["provider"].queryset = course.providers.order_by("pk")
        fields["earlier"].queryset = course.assignments.exclude(task_set_version=None).exclude(
            pk=assignment.pk if assignment else 0
        )
        if not assignment:
            chosen = next((one for one in versions if str(one.pk) == version_id), versions.first())
            trials = chosen.plan.trials if chosen else Plan().trials
            self.initial = {"task_set_version": chosen, "trials": trials}
            if not chosen or "starter_set" in self.data:
                self._offer_the_starter_set()
            return
        if assignment.stored_rubric:
            del fields["points"]
        if assignment.state != State.DRAFT:
            unused = ("student_tokens", "student_dollars") if assignment.is_scripted else ()
            for name in (*GRADING_FIELDS, *unused):
                del fields[name]
        self.initial = {name: getattr(assignment, name) for name in fields}

    def _offer_the_starter_set(self) -> None:
        """In place of a menu of task sets that would be empty."""
        order = ["starter_set" if name == "task_set_version" else name for name in self.fields]
        self.fields["task_set_version"].widget = forms.HiddenInput()
        self.fields["starter_set"] = forms.BooleanField(
            label="Students hand in an agent, graded on the starter set",
            required=False,
            initial=True,
            help_text="It has 20 tasks. To use your own, first upload them under Task sets.",
        )
        self.order_fields(order)

    def sections(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Each title, its fields, and whether one of them is wrong. The first has no title."""
        titles = {name: title for title, names in self.FOLDED.items() for name in names}
        groups = (
            (
                title,
                [field for field in self.visible_fields() if titles.get(field.name, "") == title],
            )
            for title in ("", *self.FOLDED)
        )
        return [
            (title, fields, any(one.errors for one in fields)) for title, fields in groups if fields
        ]

    def clean(self) -> None:
        fields = self.cleaned_data
        for name in ("suite_agent", "counts", "team_size", "late_penalty"):
            if name in fields and not fields[name]:
                fields[name] = Assignment._meta.get_field(name).default  # type: ignore[union-attr]
        if fields.get("late_penalty") and fields.get("cutoff_at", True) is None:
            self.add_error("cutoff_at", "A penalty needs a cut-off, or nothing is accepted late.")

    def clean_named_files(self) -> list[str]:
        names: list[str] = self.cleaned_data["named_files"]
        if any("/" in name or "\\" in name or not name.strip("*?.") for name in names):
            raise forms.ValidationError("Give each file's name, with no folder.")
        return names

    def clean_fixed_command(self) -> str:
        try:
            documents.validate(AgentFile, "It", {"command": self.cleaned_data["fixed_command"]})
        except InputError as error:
            raise forms.ValidationError(error.problems[0].rpartition(": ")[2]) from None
        return str(self.cleaned_data["fixed_command"])
