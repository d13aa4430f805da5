"""How every form is drawn, and how it hands over to an action."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.forms.renderers import DjangoTemplates
from django.http import HttpRequest, HttpResponse
from django.template.loader import get_template

from agentcore.errors import InputError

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
