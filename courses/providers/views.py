from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.forms import act_on, posted
from courses.providers import actions
from courses.providers.forms import ProviderForm
from courses.rosters.models import Role


def providers(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)

    def add(fields: dict[str, Any]) -> HttpResponse:
        provider = actions.add_provider(viewer.course, actor=viewer.user, **fields)
        messages.success(request, f"Assignments can now use {provider}.")
        return redirect("providers", course_id)

    form = ProviderForm(**posted(request))
    context = {"viewer": viewer, "form": form, "providers": viewer.course.providers.order_by("pk")}
    return act_on(form, add) or render(request, "courses/providers.html", context)


def edit_provider(request: HttpRequest, course_id: int, provider_id: int) -> HttpResponse:
    viewer, provider = access.provider(request, course_id, provider_id)

    def change(fields: dict[str, Any]) -> HttpResponse:
        actions.change_provider(provider, actor=viewer.user, **fields)
        messages.success(
            request, f"Saved {provider}, with {'a' if provider.sealed_key else 'no'} key."
        )
        return redirect("providers", course_id)

    initial = {"base_url": provider.base_url, "model": provider.model}
    form = ProviderForm(**posted(request), initial=initial)
    context = {"viewer": viewer, "form": form, "name": provider.model}
    return act_on(form, change) or render(request, "courses/provider.html", context)
