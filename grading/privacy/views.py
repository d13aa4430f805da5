from typing import Any

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from agentcore.errors import InputError
from agentcore.text import count
from courses import access
from courses.accounts.forms import EmailForm
from courses.accounts.models import User
from courses.auditlog.actions import record
from courses.downloads import file_name
from courses.forms import act_on, posted
from grading.privacy.erasing import erase_person
from grading.privacy.export import export_person


class PersonForm(EmailForm):
    again = forms.CharField(label="To erase them, type their address again", required=False)


def _download(user: User) -> FileResponse:
    name = file_name(f"{user} data", "zip")
    return FileResponse(export_person(user), as_attachment=True, filename=name)


def own_data(request: HttpRequest) -> FileResponse:
    return _download(access.signed_in(request))


def personal_data(request: HttpRequest) -> HttpResponseBase:
    actor = access.administrator(request)
    context: dict[str, Any] = {"form": (form := PersonForm(**posted(request)))}

    def act(fields: dict[str, Any]) -> HttpResponse:
        if not (user := User.objects.filter(email=fields["email"].lower()).first()):
            raise InputError("Nobody here has this address.")
        places = user.memberships.select_related("course").order_by("course")
        context.update(person=user, places=places, submissions=user.submissions.count())
        if "export" in request.POST:
            record("exported the data of", user, actor=actor, course=None)
            return _download(user)  # type: ignore[return-value]
        if "erase" not in request.POST:
            return render(request, "administration/personal_data.html", context)
        if fields["again"].lower() != user.email:
            raise InputError("Nothing was erased, since the two addresses differ.")
        left = erase_person(user, actor=actor)
        kept = f" Their teammates keep {count(left, 'shared submission')}." if left else ""
        messages.success(request, f"Erased {fields['email']}.{kept}")
        return redirect("personal-data")

    return act_on(form, act) or render(request, "administration/personal_data.html", context)
