"""The views are all synchronous, so they run on a pool of long-lived threads. Only streams live on the event loop."""

import os
from typing import Any, cast

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
_django = get_wsgi_application()

from django.conf import settings  # noqa: E402

from chat.api.streams import App, with_streams  # noqa: E402

application = with_streams(cast(App, WSGIMiddleware(cast(Any, _django), workers=settings.WEB_THREADS)))
