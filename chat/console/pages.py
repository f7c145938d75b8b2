"""What the console's own views share."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.forms import Form
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.response import TemplateResponse
from django.utils.http import url_has_allowed_host_and_scheme


def require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(permission):
        raise PermissionDenied


def render(request: HttpRequest, name: str, context: dict[str, Any], *, status: int = 200) -> HttpResponse:
    return TemplateResponse(request, f"console/{name}.html", admin.site.each_context(request) | context, status=status)


def unchanged(request: HttpRequest, version: str) -> bool:
    """A live page asks for itself again with the version that it shows; see live.js."""
    return request.headers.get("X-Shown-Version") == version


def way_back(request: HttpRequest, otherwise: str) -> str:
    """The page that `?next=` names, if it is one of ours."""
    page = request.GET.get("next", "")
    return page if page.startswith("/") and url_has_allowed_host_and_scheme(page, None) else otherwise


def refusal(reason: Form | str, *, status: int = 400) -> JsonResponse:
    if isinstance(reason, Form):
        reason = " ".join(str(error) for errors in reason.errors.values() for error in errors)
    return JsonResponse({"detail": reason}, status=status)
