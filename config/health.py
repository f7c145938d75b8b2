from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from jobs.models import Job


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        counts = {"backlog": Job.objects.due().count(), "parked": Job.objects.filter(parked=True).count()}
    except DatabaseError:
        return JsonResponse({"status": "database unavailable", "backlog": None, "parked": None}, status=503)
    return JsonResponse({"status": "ok", **counts})
