"""What has happened since a returning customer last wrote, and what they are still owed."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Max, Q

from chat.console import promising
from memory import promises, visits
from sessions_app import unread
from sessions_app.models import Message, Session
from sessions_app.state import Case
from shop.models import Ticket

FEW = 3


@dataclass(frozen=True)
class News:
    decisions: list[Ticket]
    replies: list[tuple[Message, bool]]  # each with whether the customer has yet to see it
    unfinished: list[Case]
    tickets: list[Ticket]  # the promises that are still open
    untracked: list[promises.Promise]  # what a reply undertook, with no ticket made for it

    @property
    def texts(self) -> list[str]:
        return [*(case.fault for case in self.unfinished), *(promise.text for promise in self.untracked)]


def news(session: Session, user: Any) -> News:
    earlier = session.customer.messages.exclude(session=session).filter(sent_at__lt=session.started_at)
    last_wrote = earlier.filter(role=Message.Role.CUSTOMER).aggregate(at=Max("sent_at"))["at"]
    sees_tickets = user.has_perm("shop.view_ticket")
    last_visit = visits.recent(session.customer, before=session)[:1]
    promised = list(promising.of(session))
    tracked = {ticket.message_id for ticket in promised}
    return News(
        decisions=_decisions(session, last_wrote) if last_wrote and sees_tickets else [],
        replies=_replies(session, last_wrote) if last_wrote else [],
        unfinished=[case for visit in last_visit for case in visit.cases if case.outcome == "unfinished"],
        tickets=[ticket for ticket in promised if ticket.status == Ticket.Status.OPEN and sees_tickets],
        untracked=[said for said in promises.of(session.customer) if said.message_id not in tracked][:FEW],
    )


def _decisions(session: Session, since: datetime) -> list[Ticket]:
    decided = session.customer.tickets.filter(decided_at__gt=since).exclude(status=Ticket.Status.WITHDRAWN)
    return list(decided.exclude(session_id=session.pk).select_related("order", "owner").order_by("-decided_at")[:FEW])


def _replies(session: Session, since: datetime) -> list[tuple[Message, bool]]:
    unseen = set(unread.messages().filter(customer=session.customer).values_list("pk", flat=True))
    by_staff = session.customer.messages.filter(role=Message.Role.STAFF).exclude(session=session)
    left = by_staff.filter(Q(sent_at__gt=since, sent_at__lt=session.started_at) | Q(pk__in=unseen))
    return [(reply, reply.pk in unseen) for reply in left.order_by("-id")[:FEW]]
