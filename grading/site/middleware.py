from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from agentcore.archives.readers import upload_too_large
from agentcore.limits import MB

Handler = Callable[[HttpRequest], HttpResponse]


def assume_https(get_response: Handler) -> Handler:
    """Otherwise a proxy that never says how it was reached would be redirected without end."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware


def refuse_large_uploads(get_response: Handler) -> Handler:
    """Answers from the stated length, before anything reads the body into a file."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        # The spare megabyte is for the form around the file.
        if length.isdecimal() and int(length) > (settings.UPLOAD_LIMITS.upload_mb + 1) * MB:
            problem = upload_too_large(int(length), settings.UPLOAD_LIMITS)
            if request.path.startswith("/api/"):
                return JsonResponse({"problems": problem.problems}, status=413)
            return render(request, "413.html", {"problem": problem}, status=413)
        return get_response(request)

    return middleware


def keep_private(get_response: Handler) -> Handler:
    """Grades and hidden tasks must not stay in a proxy, or in a shared browser after sign-out."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware
