from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.files import load_tree
from courses.forms import UploadField, act_on, posted, say_outcome
from courses.materials import actions
from courses.rosters.models import Role


class MaterialForm(forms.Form):
    role = forms.TypedChoiceField(
        label="Add", choices=actions.MaterialRole.choices, coerce=actions.MaterialRole
    )
    file = UploadField(help_text="One file or an archive. A flawed agent is named after its file.")


def materials(request: HttpRequest, assignment_id: int) -> HttpResponse:
    viewer, assignment = access.assignment(request, assignment_id, Role.INSTRUCTOR)
    role, _, name = request.POST.get("remove", "").partition(" ")
    if role in actions.MaterialRole.values:
        with say_outcome(request):
            actions.remove_material(assignment, actions.MaterialRole(role), name, actor=viewer.user)
        return redirect("materials", assignment_id)

    def add(fields: dict[str, Any]) -> HttpResponse:
        file = fields["file"]
        actions.add_material(
            assignment, fields["role"], actor=viewer.user, file_name=file.name, stream=file
        )
        return redirect("materials", assignment_id)

    form, held = MaterialForm(**posted(request)), assignment.materials
    context = {
        "viewer": viewer,
        "assignment": assignment,
        "form": form,
        "held": held,
        "provided": sorted(load_tree(held.provided)) if held.provided else [],
    }
    return act_on(form, add) or render(request, "courses/materials.html", context)
