from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]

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
