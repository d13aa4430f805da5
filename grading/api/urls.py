from collections.abc import Callable
from typing import Any

from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest, PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.urls import URLPattern
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from agentcore.errors import InputError
from grading.api import staff, students
from grading.api.routing import Token

api = NinjaAPI(
    title="Thrice",
    version="1",
    description="Make a token under Account, and send it as `Authorization: Bearer TOKEN`.",
    urls_namespace="api",
    auth=Token(),
    docs_decorator=csp_update({"style-src": [SELF, UNSAFE_INLINE]}),
)
api.add_router("", students.router)
api.add_router("", staff.router)


def _refuse(kind: type[Exception], status: int, problems: Callable[[Any], list[str]]) -> None:
    def answer(request: HttpRequest, error: Any) -> HttpResponse:
        return api.create_response(request, {"problems": problems(error)}, status=status)

    api.add_exception_handler(kind, answer)


_refuse(InputError, 400, lambda error: error.problems)
_refuse(
    ValidationError, 400, lambda error: [f"{one['loc'][-1]}: {one['msg']}." for one in error.errors]
)
for _unreadable in (HttpError, BadRequest, SuspiciousOperation, MultiPartParserError):
    _refuse(_unreadable, 400, lambda error: [f"This request cannot be read: {error}"])
_refuse(AuthenticationError, 401, lambda _: ["The token is missing, wrong or revoked."])
_refuse(PermissionDenied, 403, lambda error: [str(error)])
_refuse(Http404, 404, lambda _: ["There is no such thing in any course of yours."])

api_urls = api.urls
for _pattern in api_urls[0]:
    assert isinstance(_pattern, URLPattern)
    login_not_required(_pattern.callback)  # Each operation asks for its token instead.
