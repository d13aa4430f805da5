"""A person's own account page, and the sign-in page. Both may lead to the campus's provider."""

from typing import Any

from allauth.account.views import LoginView
from csp.decorators import csp_update
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from courses import access
from courses.accounts import identities, tokens
from courses.forms import act_on, posted

# A browser holds a form to this through every redirect, and a provider may pass it on to others.
_may_leave = csp_update({"form-action": settings.CAMPUS.form_targets})
sign_in = _may_leave(LoginView.as_view(extra_context={"campus": settings.CAMPUS}))


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100, initial="My computer")


@_may_leave
def account(request: HttpRequest) -> HttpResponse:
    user = access.signed_in(request)
    if "revoke" in request.POST:
        for token in user.tokens.filter(digest=request.POST["revoke"]):
            tokens.revoke_token(token, actor=user)
            messages.success(request, f"Revoked {token}.")
        return redirect("account")
    context = {
        "tokens": user.tokens.order_by("pk"),
        "campus": settings.CAMPUS,
        "is_linked": identities.of(user).filter(provider=settings.CAMPUS.id).exists(),
        "form": (form := TokenForm(**posted(request))),
    }

    def issue(fields: dict[str, Any]) -> HttpResponse:
        made = {"secret": tokens.issue_token(actor=user, **fields), "form": TokenForm()}
        return render(request, "account/account.html", context | made)

    return act_on(form, issue) or render(request, "account/account.html", context)
