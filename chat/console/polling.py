"""Every open console page calls in now and then: that keeps its user on duty and its badges fresh."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST, require_safe

from chat.console import duty, navigation, pages


@require_safe
def beat(request: HttpRequest) -> JsonResponse:
    presence = duty.check_in(request.user)
    links = [link for section in navigation.sections(admin.site, request) for link in section.links]
    counts = {link.key: link.count for link in links if link.count is not None}
    return JsonResponse({"counts": counts, "on_duty": bool(presence and not presence.away)})


@require_POST
def set_duty(request: HttpRequest) -> HttpResponse:
    pages.require(request, "sessions_app.change_session")
    duty.set_away(request.user, "on_duty" not in request.POST)
    return HttpResponse(status=204)
