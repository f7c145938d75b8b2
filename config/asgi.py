"""The views are all synchronous, so they run on a pool of long-lived threads. Only streams live on the event loop."""

import os
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from celery.signals import task_prerun
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = get_wsgi_application()

from django.conf import settings  # noqa: E402

from chat.api.streams import App, with_streams  # noqa: E402
from config.admission import Admission  # noqa: E402
from config.bodies import with_whole_bodies  # noqa: E402

_threads = cast(App, WSGIMiddleware(cast(Any, _django), workers=settings.WEB_THREADS))
_admission = Admission(_threads)
task_prerun.connect(_admission.hold_back)
application = with_streams(with_whole_bodies(_admission))
