"""One chat: its transcript, a briefing for whoever takes it, and the reply box."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from chat.console import briefing, canned, chat_actions, duty, inbox, pages
from chat.console.models import Note
from chat.console.previews import Previews
from chat.traces.models import Trace
from sessions_app.models import Message, Session

LATEST = 200


@dataclass(frozen=True)
class Entry:
    """A line of the transcript."""

    kind: str  # a message's role, "notice" or "note"
    row: Message | Note

    @property
    def anchor(self) -> str:
        return f"{self.row._meta.model_name}-{self.row.pk}"

    @property
    def at(self) -> datetime:
        return self.row.sent_at if isinstance(self.row, Message) else self.row.created_at


@require_safe
def page(request: HttpRequest, session: Session) -> HttpResponse:
    version = f"{session.revision}-{session.notes.count()}-{inbox.version(request)}"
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
        "colleagues": _colleagues(session),
    }
    return pages.render(request, "chat", context | inbox.listing(request))


def _transcript(request: HttpRequest, session: Session) -> tuple[list[Entry], bool]:
    traced = Exists(Trace.objects.filter(pk=OuterRef("pk")))
    newest_first = session.messages.select_related("author").annotate(traced=traced).order_by("-id")
    everything = "all" in request.GET
    messages = list(newest_first if everything else newest_first[: LATEST + 1])
    has_earlier = not everything and len(messages) > LATEST
    entries = [
        Entry("notice" if message.extras.get("notice") else message.role, message)
        for message in reversed(messages[:-1] if has_earlier else messages)
    ]
    if request.user.has_perm("console.view_note"):
        entries += [Entry("note", note) for note in session.notes.select_related("author").order_by("id")]
    return sorted(entries, key=lambda entry: entry.row.created_at), has_earlier


def _colleagues(session: Session) -> list[tuple[Any, bool]]:
    """Everyone the chat could be given to, and whether each is on duty; those who are come first."""
    present = set(duty.on_duty().values_list("pk", flat=True))
    others = chat_actions.answerers().exclude(pk=session.assignee_id or 0)
    return sorted(((user, user.pk in present) for user in others), key=lambda pair: not pair[1])
