"""One chat: its transcript, a briefing for whoever takes it, and the reply box."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from chat import staff_on_duty
from chat.console import briefing, canned, chat_actions, inbox, pages, promising
from chat.console.models import Note
from chat.console.previews import Previews
from chat.traces.models import Trace
from sessions_app import unread
from sessions_app.models import Message, Session

LATEST = 200


@dataclass(frozen=True)
class Entry:
    """A line of the transcript."""

    kind: str  # a message's role, "notice" or "note"
    row: Message | Note
    promise: promising.Offer | None = None

    @property
    def anchor(self) -> str:
        return f"{self.row._meta.model_name}-{self.row.pk}"

    @property
    def at(self) -> datetime:
        return self.row.sent_at if isinstance(self.row, Message) else self.row.created_at


@require_safe
def page(request: HttpRequest, session: Session) -> HttpResponse:
    version = _version(request, session)
    if pages.unchanged(request, version):
        return HttpResponse(status=204)
    entries, has_earlier = _transcript(request, session)
    brief = briefing.of(session, request.user)
    context = {
        "is_fullwidth": "1",
        "version": version,
        "chat": session,
        "customer": session.customer,
        "entries": entries,
        "has_earlier": has_earlier,
        "briefing": brief,
        "previews": Previews(session.customer, [*(entry.row.text for entry in entries), *brief.texts], request.user),
        "canned_replies": canned.for_chat(session, brief.state.order_id, request.user),
        "answerers": (answerers := list(chat_actions.answerers())),
        "colleagues": _colleagues(session, answerers),
    }
    return pages.render(request, "chat", context | inbox.listing(request))


def _version(request: HttpRequest, session: Session) -> str:
    """What a waiting customer says is read a moment after it is stored, and that need not raise the revision."""
    being_read = session.messages.filter(pending=True).count()
    tickets = session.customer.tickets.aggregate(Count("pk"), Count("decided_at")).values()
    return "-".join(map(str, [session.revision, session.notes.count(), being_read, *tickets, inbox.version(request)]))


def _transcript(request: HttpRequest, session: Session) -> tuple[list[Entry], bool]:
    traced = Exists(Trace.objects.filter(pk=OuterRef("pk")))
    unseen = Exists(unread.messages().filter(pk=OuterRef("pk")))
    newest_first = session.messages.select_related("author").annotate(traced=traced, unseen=unseen).order_by("-id")
    everything = "all" in request.GET
    messages = list(newest_first if everything else newest_first[: LATEST + 1])
    has_earlier = not everything and len(messages) > LATEST
    offers = promising.offers(session, messages) if request.user.has_perm("shop.change_ticket") else {}
    entries = [
        Entry("notice" if message.extras.get("notice") else message.role, message, offers.get(message.pk))
        for message in reversed(messages[:-1] if has_earlier else messages)
    ]
    if request.user.has_perm("console.view_note"):
        entries += [Entry("note", note) for note in session.notes.select_related("author").order_by("id")]
    return sorted(entries, key=lambda entry: entry.row.created_at), has_earlier


def _colleagues(session: Session, answerers: list[Any]) -> list[tuple[Any, bool]]:
    """Everyone the chat could be given to, and whether each is on duty; those who are come first."""
    present = set(staff_on_duty.users().values_list("pk", flat=True))
    others = [user for user in answerers if user.pk != session.assignee_id]
    return sorted(((user, user.pk in present) for user in others), key=lambda pair: not pair[1])
