"""`/healthz`. It answers 200 whenever the database can be read, and `status` says whether all the rest is well."""

import shutil
import tempfile
import time

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe
from redis import RedisError

from jobs.models import Job
from jobs.tasks import PULSE_SECONDS, worker_is_alive

LOW_DISK_BYTES = 100 * 2**20
_started = time.monotonic()


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    parts = {"worker": worker_state(), "disk": disk_state()}
    try:
        counts = {"backlog": Job.objects.due().count(), "parked": Job.objects.filter(parked=True).count()}
    except (DatabaseError, InterfaceError):
        return JsonResponse({"status": "database unavailable", "backlog": None, "parked": None, **parts}, status=503)
    well = set(parts.values()) <= {"ok", "starting"}
    return JsonResponse({"status": "ok" if well else "degraded", **counts, **parts})


def worker_state() -> str:
    try:
        if worker_is_alive():
            return "ok"
    except RedisError:
        return "redis unavailable"
    return "starting" if time.monotonic() - _started < PULSE_SECONDS else "stopped"


def disk_state() -> str:
    """By writing, since a quota or a read-only mount does not show in the free space."""
    try:
        with tempfile.TemporaryFile(dir=settings.DATA_DIR, buffering=0) as trial:
            trial.write(bytes(4096))
        return "ok" if shutil.disk_usage(settings.DATA_DIR).free >= LOW_DISK_BYTES else "low"
    except OSError:
        return "full"
