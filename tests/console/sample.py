"""One row of everything that the admin lists, with markup in every text that someone could have typed."""

import uuid

from django.contrib.auth.models import Group, User
from django.utils import timezone

from chat.console import digests, notes
from chat.console.models import CannedReply
from chat.portal.models import Account
from chat.traces.models import Trace
from chat.understanding.models import Pin, TaughtPhrase
from customers import api_tokens, audit, identity
from jobs.models import Job
from memory.models import CategoryPolicy, MemoryCandidate, MemorySummary, PastValue, UserMemory
from privacy.models import DataRequest, Erasure, RetentionPeriod
from sessions_app import handoff, lifecycle, messages
from shop.articles.models import Article
from shop.models import Order, ShopRules, Ticket

MARKUP = "\"'><i id=injected>"


def make():
    """The rows by their model's name. Each call makes a new customer, and new rows."""
    mark = uuid.uuid4().hex[:8]
    customer = identity.enrol(f"c{mark}", MARKUP)
    user = User.objects.create(username=f"u{mark}", first_name=MARKUP, is_staff=True)
    user.groups.add(Group.objects.get(name="support"))
    chat = _chat(customer, user)
    rows = [
        customer,
        user,
        *chat,
        *_shop(customer, chat[0], mark),
        *_memories(customer, chat[1]),
        Account.objects.create(customer=customer, login_digest=mark),
        Group.objects.create(name=MARKUP + mark),
        CannedReply.objects.create(title=MARKUP + mark, language="en", text=MARKUP),
        DataRequest.objects.create(customer=customer, kind="access", note=MARKUP),
        Erasure.objects.create(customer_number=0, ordered_by=MARKUP, finished_at=timezone.now()),
        RetentionPeriod.objects.get_or_create(kind="traces", defaults={"days": 30})[0],
        audit.record("sample", actor=user, customer=customer),
        api_tokens.find(api_tokens.issue("service", label=MARKUP)),
        Job.objects.create(kind="x", ref=mark, request=uuid.uuid4(), due_at=timezone.now(), parked=True, error=MARKUP),
    ]
    return {row._meta.model_name: row for row in rows} | {"person": customer}


def _chat(customer, user):
    session = lifecycle.open_session(customer)
    asked = messages.append(session, "customer", f"{MARKUP} 13812345678")
    reply = messages.append(session, "assistant", MARKUP, reply_to=asked, extras={"unanswered": True})
    handoff.reply_as_staff(session, user, MARKUP)
    digests.write(session.pk)
    sent = [{"messages": [{"role": "user", "content": MARKUP}]}]
    return [
        session,
        asked,
        Trace.objects.create(reply=reply, session=session, tokens=1, budget=9, milliseconds=1, requests=sent),
        notes.add(session, user, MARKUP, client_id="1"),
        TaughtPhrase.objects.create(text=MARKUP, label="refund", message=asked, taught_by=user),
        Pin.objects.create(text=MARKUP, message=asked, taught_by=user),
    ]


def _shop(customer, session, mark):
    items = [{"name": MARKUP, "quantity": 1, "price": "1.00", "options": {MARKUP: MARKUP}}]
    facts = {"status": "shipped", "placed_at": timezone.now(), "currency": "USD", "total": 1, "items": items}
    order = Order.objects.create(number=mark, customer=customer, carrier=MARKUP, tracking_number=MARKUP, **facts)
    details = {"reason": MARKUP}
    return [
        order,
        Ticket.objects.create(customer=customer, order=order, kind="refund", details=details, session_id=session.pk),
        Article.objects.create(title=MARKUP + mark, body=MARKUP, language="en"),
        ShopRules.objects.get_or_create(pk=1)[0],
    ]


def _memories(customer, source):
    now = timezone.now()
    said = {"customer": customer, "key": "self.shoe_size", "value": MARKUP, "source_message": source}
    said |= {"confidence": 1, "stated_at": now, "valid_from": now}
    memory = UserMemory.objects.create(**said, subject="self", category="sizes", kind="fact", confirmed_at=now)
    return [
        memory,
        PastValue.objects.create(**said, reason="superseded", replaced_at=now),
        MemoryCandidate.objects.create(
            **said, memory=memory, reason="hedged", expires_at=now.replace(year=2100, day=1)
        ),
        MemorySummary.objects.create(
            customer=customer, session=source.session, text=MARKUP, started_at=now, ended_at=now
        ),
        CategoryPolicy.objects.get_or_create(category="sizes")[0],
    ]
