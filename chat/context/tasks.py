from collections import defaultdict

from celery import shared_task
from django.db import transaction

from chat.context import summaries
from chat.context.models import TopicSummary, TurnNote
from chat.context.summaries import Note
from customers import identity
from jobs import connections
from jobs.queue import JobTask
from memory import exclusions
from sessions_app.models import Session
from shop.masking import mask


@shared_task(base=JobTask, name="context.summarise")
def summarise(session_id: str) -> None:
    """Bring the summary of each of a session's topics up to date."""
    session = Session.objects.select_related("customer").filter(pk=session_id).first()
    if session is None:
        return
    excluded = _excluded(session)
    topics = defaultdict(list)
    for row in TurnNote.objects.filter(session=session).order_by("pk").values_list(*Note._fields):
        note = Note(*row)
        topics[note.topic].append(note)
    cached = {summary.topic: summary for summary in TopicSummary.objects.filter(session=session)}
    for topic, notes in topics.items():
        summary = cached.get(topic)
        if not (summary and summary.last_id >= notes[-1].message_id and summary.stands(excluded)):
            _write(session, topic, notes, excluded)


def _write(session: Session, topic: str, notes: list[Note], excluded: frozenset[int]) -> None:
    usable = [note for note in notes if note.message_id not in excluded and note.reply_id not in excluded]
    connections.release()
    written = summaries.by_model(usable)
    summary = TopicSummary(
        session=session,
        topic=topic,
        text=mask(session.customer, written) if written else summaries.extractive(usable) if usable else "",
        by_model=bool(written),
        first_id=notes[0].message_id,
        last_id=notes[-1].reply_id or notes[-1].message_id,
    )
    summary.left_out = summary.excluded_among(excluded)
    with transaction.atomic():
        identity.lock(session.customer_id)
        TopicSummary.objects.filter(session=session, topic=topic).delete()
        if summary.stands(_excluded(session)):  # something may have been forgotten while the model wrote
            summary.save()


def _excluded(session: Session) -> frozenset[int]:
    found = exclusions.of(session.customer_id)
    return found.withdrawn | found.outdated
