"""How every form is drawn, and how it hands over to an action."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.forms.renderers import DjangoTemplates
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import get_template
from django.utils.http import url_has_allowed_host_and_scheme

from agentcore.errors import InputError
from agentcore.text import printable

_MOST_PROBLEMS = 50


class _BootstrapField(forms.BoundField):
    def build_widget_attrs(self, attrs: dict[str, Any], widget: Any = None) -> dict[str, Any]:
        look = {"select": "form-select", "checkbox": "form-check-input"}
        classes = look.get(self.widget_type, "form-control") + " is-invalid" * bool(self.errors)
        return {**super().build_widget_attrs(attrs, widget), "class": classes}


class BootstrapRenderer(DjangoTemplates):
    form_template_name = "parts/form.html"
    bound_field_class = _BootstrapField

    def get_template(self, template_name: str) -> Any:
        if template_name == self.form_template_name:
            return get_template(template_name)
        return super().get_template(template_name)


class UploadField(forms.FileField):
    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"data-limit-mb": settings.UPLOAD_LIMITS.upload_mb}


class PointsField(forms.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"min_value": 0, "max_value": 100_000, **options})

    def prepare_value(self, value: Any) -> Any:
        return f"{value:.10g}" if isinstance(value, float) else value

    def clean(self, value: Any) -> float | None:
        points = super().clean(value)
        return None if points is None else round(float(points), 2)


class NamesField(forms.CharField):
    """A list, with commas between."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        names = map(str.strip, re.split("[,;]", super().clean(value)))
        return list(dict.fromkeys(filter(None, names)))


class ProseField(forms.CharField):
    """A few sentences. `key` is the shortcut that leads to it."""

    def __init__(self, key: str = "", **options: Any) -> None:
        widget = forms.Textarea({"rows": 3} | ({"data-key": key} if key else {}))
        super().__init__(max_length=5000, widget=widget, **options)

    def clean(self, value: Any) -> str:
        return printable(super().clean(value))


def back(request: HttpRequest) -> HttpResponse | None:
    """To the page of this site that a small form says it was on."""
    url = request.POST.get("next", "")
    is_own = (
        url.startswith("/") and url.isprintable() and url_has_allowed_host_and_scheme(url, None)
    )
    return HttpResponseRedirect(url) if is_own else None


def posted(request: HttpRequest) -> dict[str, Any]:
    """What binds a form on a POST, and leaves it unbound otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


def act_on(
    form: forms.BaseForm, action: Callable[[dict[str, Any]], HttpResponse]
) -> HttpResponse | None:
    """Runs `action` on a valid form. Otherwise the form is left holding what is wrong."""
    if not form.is_valid():
        return None
    try:
        return action(form.cleaned_data)
    except InputError as error:
        for problem in error.problems[:_MOST_PROBLEMS]:
            form.add_error(None, problem)
        if len(error.problems) > _MOST_PROBLEMS:
            form.add_error(None, f"There are {len(error.problems) - _MOST_PROBLEMS} more.")
        return None


@contextmanager
def say_outcome(request: HttpRequest) -> Iterator[None]:
    """For a button with no form to hold an error: a refusal becomes a message."""
    try:
        yield
    except InputError as error:
        messages.error(request, " ".join(error.problems[:_MOST_PROBLEMS]))


def act_or_say(
    request: HttpRequest, form: forms.BaseForm, action: Callable[[dict[str, Any]], str]
) -> None:
    """For a small form on another page: what `action` returns, or what is wrong, is a message."""
    with say_outcome(request):
        if not form.is_valid():
            raise InputError(*(f"{one.label}: {error}" for one in form for error in one.errors))
        messages.success(request, action(form.cleaned_data))
