from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.forms import act_on, posted
from courses.providers import actions
from courses.providers.forms import AddressForm, ProviderForm
from courses.providers.models import AllowedAddress
from courses.rosters.models import Role


def new_provider(request: HttpRequest, course_id: int) -> HttpResponse:
    viewer = access.member(request, course_id, Role.INSTRUCTOR)

    def add(fields: dict[str, Any]) -> HttpResponse:
        provider = actions.add_provider(viewer.course, actor=viewer.user, **fields)
        messages.success(request, f"Added {provider}. Test it before you publish with it.")
        return redirect("providers", course_id)

    form = ProviderForm(**posted(request))
    return act_on(form, add) or render(
        request, "courses/provider.html", {"viewer": viewer, "form": form}
    )


def edit_provider(request: HttpRequest, course_id: int, provider_id: int) -> HttpResponse:
    viewer, provider = access.provider(request, course_id, provider_id)

    def change(fields: dict[str, Any]) -> HttpResponse:
        actions.change_provider(provider, actor=viewer.user, **fields)
        messages.success(
            request, f"Saved {provider}, with {'a' if provider.sealed_key else 'no'} key."
        )
        return redirect("providers", course_id)

    initial = {name: getattr(provider, name) for name in ProviderForm.base_fields if name != "key"}
    form = ProviderForm(**posted(request), initial=initial)
    context = {"viewer": viewer, "form": form, "name": provider.model}
    return act_on(form, change) or render(request, "courses/provider.html", context)


def private_addresses(request: HttpRequest) -> HttpResponse:
    actor = access.administrator(request)
    if origin := request.POST.get("forbid"):
        actions.forbid_address(origin, actor=actor)
        return redirect("private-addresses")

    def allow(fields: dict[str, Any]) -> HttpResponse:
        actions.allow_address(fields["url"], actor=actor)
        return redirect("private-addresses")

    form = AddressForm(**posted(request))
    context = {"form": form, "allowed": AllowedAddress.objects.order_by("origin")}
    return act_on(form, allow) or render(request, "administration/private_addresses.html", context)
