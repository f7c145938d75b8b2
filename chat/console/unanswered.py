"""The questions that got no answer or an unhelpful one, until staff fix or dismiss them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from chat.console import pages
from chat.console.models import DismissedQuestion, PoorAnswer
from chat.understanding import pins
from sessions_app.models import Message, Session

PER_PAGE = 15


@dataclass(frozen=True)
class Question:
    reply: Message  # to the latest asking
    times: int
    unhelpful: int


def record(session: Session, messages: Sequence[Message]) -> None:
    """For a caller that holds the customer's lock."""
    texts = {message.pk: message.text for message in messages}
    poor = [
        PoorAnswer(
            reply=reply,
            day=timezone.localdate(reply.sent_at),
            unhelpful="unhelpful" in reply.extras,
            wording=hashlib.blake2b(pins.wording(texts[reply.reply_to_id]).encode(), digest_size=8).hexdigest(),
        )
        for reply in messages
        if reply.reply_to_id and (reply.extras.get("unanswered") or reply.extras.get("unhelpful"))
    ]
    PoorAnswer.objects.filter(reply__session=session).delete()
    PoorAnswer.objects.bulk_create(poor)


def listing(
    number: str | int = 1, *, per_page: int = PER_PAGE, only_unhelpful: bool = False
) -> tuple[Page, list[Question]]:
    """The most asked first. Wordings that differ only in case, spacing or punctuation count as one."""
    rows = _waiting().filter(unhelpful=True) if only_unhelpful else _waiting()
    grouped = rows.values("wording").annotate(
        times=Count("pk"), marked=Count("pk", filter=Q(unhelpful=True)), latest=Max("pk")
    )
    page = Paginator(grouped.order_by("-times", "-latest"), per_page).get_page(number)
    shown = Message.objects.filter(customer__erasing_since=None).select_related("reply_to", "session")
    replies = shown.in_bulk([row["latest"] for row in page])
    return page, [
        Question(replies[row["latest"]], row["times"], row["marked"]) for row in page if row["latest"] in replies
    ]


@transaction.atomic
def put_away(reply_id: int) -> None:
    """Every asking so far. If it is asked and missed again, it comes back."""
    same = _waiting().filter(wording__in=PoorAnswer.objects.filter(pk=reply_id).values("wording"))
    replies = Message.objects.select_for_update().filter(pk__in=same.values("pk")).values_list("pk", flat=True)
    DismissedQuestion.objects.bulk_create([DismissedQuestion(reply_id=pk) for pk in replies], ignore_conflicts=True)


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    pages.require(request, "sessions_app.view_session")
    only_unhelpful = "unhelpful" in request.GET
    paging, found = listing(request.GET.get("page", 1), only_unhelpful=only_unhelpful)
    context: dict[str, Any] = {"paging": paging, "questions": found, "only_unhelpful": only_unhelpful}
    return pages.render(request, "questions", context | {"title": _("Answers to fix")})


@require_POST
def dismiss(request: HttpRequest, reply_id: int) -> HttpResponse:
    pages.require(request, "console.add_dismissedquestion")
    put_away(reply_id)
    return redirect(pages.way_back(request, "admin:questions"))


def _waiting() -> QuerySet[PoorAnswer]:
    return PoorAnswer.objects.filter(~Exists(DismissedQuestion.objects.filter(pk=OuterRef("pk"))))
