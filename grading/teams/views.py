from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from agentcore.text import count
from courses import access
from courses.forms import act_on, posted, say_outcome
from courses.rosters.models import Role
from courses.teams.models import TeamMember
from grading.teams import actions


class TeamsForm(forms.Form):
    teams = forms.CharField(
        widget=forms.Textarea({"rows": 5, "placeholder": "ada@example.edu, bo@example.edu"}),
        help_text="One team a line, by email, login or student id. Others stay as they are.",
    )


def teams(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.TA)

    def save(fields: dict[str, Any]) -> HttpResponse:
        made = actions.set_teams(assignment, fields["teams"], actor=viewer.user)
        messages.success(request, f"Set {count(made, 'team')}.")
        return redirect("teams", assignment_id)

    team_of = dict(TeamMember.objects.filter(assignment=assignment).values_list("user", "team"))
    members = defaultdict(list)
    for place in viewer.course.memberships.students().by_name():
        members[team_of.get(place.user_id, -place.pk)].append(place)
    form = TeamsForm(**posted(request))
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "form": form,
        "teams": [team for team in members.values() if len(team) > 1],
        "alone": [str(team[0]) for team in members.values() if len(team) == 1],
    }
    return act_on(form, save) or render(request, "grading/teams.html", context)


@require_POST
def own_team(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id)
    with say_outcome(request):
        code = "" if "new" in request.POST else request.POST.get("code") or "none"
        actions.change_own_team(assignment, code, actor=viewer.user)
    return redirect("assignment", assignment_id)
