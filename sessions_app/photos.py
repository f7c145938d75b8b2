"""Photos that customers send. Only their owner and staff see them; a model gets nothing but the message's text."""

import base64
from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.http import HttpResponse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from customers.models import Customer
from jobs import connections
from sessions_app import images, updates
from sessions_app.messages import SessionEnded
from sessions_app.models import Photo, Session
from shop.models import Ticket

MOST_IN_A_MESSAGE = 5


class TooMany(images.Unusable):
    pass


def store(session: Session, uploads: Sequence[bytes], client_id: str) -> list[int]:
    """All or none, and once for a `client_id`. Returns the ids for the message that is to carry them."""
    if (earlier := _stored_as(session, client_id)) is not None:
        return earlier
    _check_room(session, len(uploads))
    connections.release()
    contents = [base64.b64encode(images.as_plain_jpeg(upload)).decode() for upload in uploads]
    with transaction.atomic():
        updates.lock(session)
        if (earlier := _stored_as(session, client_id)) is not None:
            return earlier
        _check_room(session, len(uploads))
        return [session.photos.create(client_id=client_id, content=content).pk for content in contents]


def attach(session: Session, ticket: Ticket) -> int:
    """Puts this session's photos that are on no ticket yet on this one, and says how many they were."""
    return session.photos.filter(ticket=None).update(ticket=ticket)


def caption(count: int) -> str:
    """The text of a message that holds only photos."""
    return _("Here is a photo.") if count == 1 else _("Here are some photos.")


def is_caption(text: str) -> bool:
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            if text in (caption(1), caption(2)):
                return True
    return False


def as_response(photo: Photo) -> HttpResponse:
    headers = {"Cache-Control": "private, no-store", "Content-Disposition": f'inline; filename="{photo.pk}.jpg"'}
    return HttpResponse(base64.b64decode(photo.content), content_type="image/jpeg", headers=headers)


def files(customer: Customer) -> Iterator[tuple[str, bytes]]:
    """For an export: each photo's name and content, read one at a time."""
    for photo in Photo.objects.filter(session__customer=customer):
        yield f"photos/{photo.pk}.jpg", base64.b64decode(photo.content)
        del photo.content


def _stored_as(session: Session, client_id: str) -> list[int] | None:
    ids = list(session.photos.filter(client_id=client_id).values_list("pk", flat=True))
    return ids if ids or session.messages.filter(client_id=client_id).exists() else None


def _check_room(session: Session, count: int) -> None:
    if session.status != Session.Status.OPEN:
        raise SessionEnded
    if count > MOST_IN_A_MESSAGE:
        raise TooMany(_("A message can have up to %(limit)s photos.") % {"limit": MOST_IN_A_MESSAGE})
    today = Photo.objects.filter(session__customer=session.customer_id, created_at__gt=timezone.now() - timedelta(1))
    if today.count() + count > settings.PHOTOS_PER_DAY:
        raise TooMany(_("You can send up to %(limit)s photos a day.") % {"limit": settings.PHOTOS_PER_DAY})
