"""Logs say what failed and where, never what anybody wrote or who they are."""

import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(record.__dict__ | {"exc_text": None})
        if (request := getattr(record, "request", None)) is not None:  # Django's own line has the path, with its ids
            route = getattr(getattr(request, "resolver_match", None), "route", "(no route)")
            record.msg, record.args = "%s /%s answered %s", (request.method, route, getattr(record, "status_code", "?"))
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        """Frames and types only: an exception's message often quotes the value that caused it."""
        error = exc_info[1]
        parts: list[str] = []
        while error is not None and len(parts) < 5:
            parts.append("".join(traceback.format_tb(error.__traceback__)) + type(error).__qualname__)
            error = error.__cause__
        return "\nwhich caused:\n".join(reversed(parts))
