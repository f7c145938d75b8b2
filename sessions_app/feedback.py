"""A customer's "this did not help" on one of the assistant's replies."""

from django.db import transaction

from sessions_app import updates
from sessions_app.models import Message, Session


@transaction.atomic
def set_unhelpful(session: Session, reply_id: int, *, unhelpful: bool) -> Message | None:
    """None if the session has no such reply."""
    updates.lock(session)
    reply = session.messages.filter(pk=reply_id, role=Message.Role.ASSISTANT, reply_to__isnull=False).first()
    if reply and reply.extras.get("unhelpful", False) != unhelpful:
        if unhelpful:
            reply.extras["unhelpful"] = True
        else:
            del reply.extras["unhelpful"]
        reply.save(update_fields=["extras"])
        updates.announce(session)
    return reply
