import logging
from collections.abc import Callable

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import resolve
from django.utils.translation import gettext as _

Handler = Callable[[HttpRequest], HttpResponse]
logger = logging.getLogger(__name__)

STRICT_POLICY = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'"
# The admin's theme evaluates Alpine.js expressions and sets its colours inline. Inline scripts stay forbidden.
ADMIN_POLICY = f"{STRICT_POLICY}; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'"


def refuse_unusable_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        length, limit = request.META.get("CONTENT_LENGTH") or "0", settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length.isdigit() and int(length) > limit:
            return JsonResponse({"detail": f"The request is larger than the limit of {limit} bytes."}, status=413)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse({"detail": "The address holds a NUL character."}, status=400)
        return get_response(request)

    return middleware


def content_security_policy(get_response: Handler) -> Handler:
    """A view that may be framed sets `response.frame_ancestors`."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        policy = ADMIN_POLICY if request.path.startswith("/admin/") else STRICT_POLICY
        ancestors = " ".join(getattr(response, "frame_ancestors", ["'none'"]))
        response.headers.setdefault("Content-Security-Policy", f"{policy}; frame-ancestors {ancestors}")
        return response

    return middleware


def straight_to_the_api(get_response: Handler) -> Handler:
    """The API goes by tokens alone, so it skips the middleware below this one, which is for cookies and sign-ins."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/v1/"):
            return get_response(request)
        request.resolver_match = match = resolve(request.path_info)
        response = match.func(request, *match.args, **match.kwargs)
        return response.render() if hasattr(response, "render") else response

    return middleware


class DatabaseOutage:
    """Pages answer 503, as the API does."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.error("The database is unavailable", exc_info=error)
        text = _("The service is unavailable for the moment. Please try again shortly.")
        return HttpResponse(text, "text/plain; charset=utf-8", status=503, headers={"Retry-After": "2"})
