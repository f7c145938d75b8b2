"""Canned replies, filled in for one chat."""

import re
from typing import Any

from chat.console.models import CannedReply
from sessions_app.models import Session

BLANK = re.compile(r"\{(customer|order|me)\}")


def for_chat(session: Session, order_number: str | None, user: Any) -> list[tuple[str, str]]:
    """Titles and texts, those in the chat's language first. A blank that cannot be filled stays for staff to fill."""
    values = {"customer": session.customer.name, "order": order_number, "me": user.first_name}
    replies = sorted(CannedReply.objects.all(), key=lambda reply: reply.language != (session.language or "en"))
    return [(reply.title, BLANK.sub(lambda blank: values[blank[1]] or blank[0], reply.text)) for reply in replies]
