from typing import Any

from django.db import transaction

from chat.console.models import Note
from sessions_app import updates
from sessions_app.models import Session
from shop.masking import mask


@transaction.atomic
def add(session: Session, author: Any, text: str, *, client_id: str) -> Note:
    """A repeated `client_id` returns the first note. The session's revision stays, so no customer's stream wakes."""
    updates.lock(session)
    details = {"author": author, "text": mask(session.customer, text)}
    return Note.objects.get_or_create(session=session, client_id=client_id, defaults=details)[0]
