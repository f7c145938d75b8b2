"""The portal's page. It holds no personal data: its scripts fetch everything with the customer's token."""

from pathlib import Path

from django.conf import settings
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from sessions_app import mail, photos
from sessions_app.models import Photo
from shop import demo

WIDGET = Path(__file__).parent / "static" / "portal" / "widget.js"


def use_asked_language(request: HttpRequest) -> None:
    """The language is in the address, because a frame on another site gets no cookies."""
    if asked := request.GET.get("lang"):
        translation.activate("zh-hans" if asked.lower().startswith("zh") else "en")


@require_safe
def portal(request: HttpRequest, embedded: bool = False) -> HttpResponse:
    use_asked_language(request)
    options = {
        "embedded": embedded,
        "demo": settings.DEMO,
        "guests": settings.PORTAL_GUESTS,
        "accounts": settings.PORTAL_ACCOUNTS,
        "origins": [origin.rstrip("/") for origin in settings.WIDGET_ORIGINS],
        "language": "zh" if translation.get_language().startswith("zh") else "en",
        "longest": settings.MESSAGE_CHARACTERS,
        "mail": mail.configured(),
        "photoMegabytes": settings.PHOTO_MEGABYTES,
        "mostPhotos": photos.MOST_IN_A_MESSAGE,
    }
    people = demo.CUSTOMERS if settings.DEMO else []
    return render(request, "portal/page.html", {"options": options, "shop": settings.SHOP_NAME, "people": people})


@xframe_options_exempt
def embed(request: HttpRequest) -> HttpResponse:
    response = portal(request, embedded=True)
    response.frame_ancestors = ["'self'", *settings.WIDGET_ORIGINS]  # type: ignore[attr-defined]
    return response


@require_safe
@cache_control(public=True, max_age=300)
def widget(request: HttpRequest) -> HttpResponse:
    return HttpResponse(WIDGET.read_bytes(), content_type="text/javascript; charset=utf-8")


@require_safe
@permission_required("sessions_app.view_photo", raise_exception=True)
def photo_for_staff(request: HttpRequest, photo_id: int) -> HttpResponse:
    return photos.as_response(get_object_or_404(Photo, pk=photo_id, session__customer__erasing_since=None))
