"""The questions that the assistant could not answer, until staff dismiss them."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from chat.console import pages
from chat.console.models import DismissedQuestion
from language import lexical
from sessions_app.models import Message

CONSIDERED = 500
SHOWN = 15


@dataclass(frozen=True)
class Question:
    message: Message  # the latest time that it was asked
    reply_ids: list[int]


def unanswered(since: datetime) -> list[Question]:
    """The most asked first. Wordings that differ only in case, spacing or punctuation count as one."""
    replies = Message.objects.filter(
        session__created_at__gte=since,
        customer__erasing_since=None,
        extras__unanswered=True,
        reply_to__isnull=False,
        dismissal=None,
    )
    questions: dict[str, Question] = {}
    for reply in replies.select_related("reply_to__session").order_by("-id")[:CONSIDERED]:
        if asked := reply.reply_to:
            wording = "".join(filter(str.isalnum, lexical.normalise(asked.text)))
            questions.setdefault(wording, Question(asked, [])).reply_ids.append(reply.pk)
    return sorted(questions.values(), key=lambda question: -len(question.reply_ids))[:SHOWN]


@require_POST
def dismiss(request: HttpRequest) -> HttpResponse:
    pages.require(request, "console.add_dismissedquestion")
    ids = [text for text in request.POST.getlist("reply") if text.isdecimal()]
    with transaction.atomic():
        replies = Message.objects.select_for_update().filter(pk__in=[int(text) for text in ids if len(text) < 19])
        DismissedQuestion.objects.bulk_create([DismissedQuestion(reply=row) for row in replies], ignore_conflicts=True)
    return redirect(f"{reverse('admin:index')}?{request.GET.urlencode()}#questions")
