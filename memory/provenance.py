"""What each reply was made from, so that forgetting can follow links rather than matching words."""

import re
from collections.abc import Collection, Iterable

from django.db.models import F, Q

from customers.models import Customer
from language.data import fold
from memory import exclusions, signals
from memory.models import Evidence, Statement, UserMemory
from sessions_app.models import Message

State = Evidence.State
CODES = ("language", "writing_style")  # their values are codes, which nobody says
DISTINCTIVE = re.compile(r"[a-z]{3}|[^\x00-\x7f]{2}")


def record(reply: Message, fact_ids: Collection[int], message_ids: Collection[int]) -> None:
    """In the transaction that stores the reply. One that used a fact which has just been deleted goes with it."""
    wanted = set(fact_ids) - {0}
    if not (wanted or message_ids):
        return
    keys = dict(UserMemory.objects.of(reply.customer_id).filter(pk__in=wanted).values_list("pk", "key"))
    own = {"customer_id": reply.customer_id, "message": reply}
    rows = [Evidence(state=State.ECHO, memory_id=pk, key=key, **own) for pk, key in keys.items()]
    if len(keys) < len(wanted):
        rows.append(Evidence(state=State.WITHDRAWN, **own))
    if sources := sorted(set(message_ids) - {reply.reply_to_id}):
        rows.append(Evidence(state=State.QUOTES, sources=sources, **own))
    Evidence.objects.bulk_create(rows)


def announce_withdrawal(customer: Customer) -> None:
    """Something was masked, deleted or forgotten: copies go, and a turn under way can tell that it was overtaken."""
    Customer.objects.filter(pk=customer.pk).update(withdrawals=F("withdrawals") + 1)
    customer.withdrawals += 1
    signals.memory_withdrawn.send(UserMemory, customer=customer)


def link_repeats(customer_id: int, statements: Iterable[Statement], memory: UserMemory | None = None) -> None:
    for statement in statements:
        exclusions.mark(customer_id, repeats(customer_id, statement), State.ECHO, statement.key, memory)


def repeats(customer_id: int, statement: Statement) -> list[int]:
    """Staff, imports and old replies record no sources, so theirs are known by the value, in a chat where it was said.

    A value such as "7" is too common for that, and counts for staff only in their direct answer to it.
    """
    if statement.attribute.name in CODES:
        return []
    linked = set(Evidence.objects.filter(customer=customer_id, key=statement.key).values_list("message", flat=True))
    sources = linked | {statement.source_message_id or 0}
    own = Message.objects.filter(customer=customer_id)
    chats = set(own.filter(pk__in=sources, role=Message.Role.CUSTOMER).values_list("session", flat=True))
    value = fold(statement.value)
    alone = re.compile(rf"(?<![a-z0-9'])(?<!\d[.:]){re.escape(value)}(?![a-z0-9]|[.:]\d)")
    rows = own.filter(Q(session__in=chats) | Q(extras__has_key="memory_ids")).exclude(extras__has_key="result")
    found, answering = [], None
    for each in rows.order_by("session", "sent_at", "pk"):
        if each.role == Message.Role.CUSTOMER:
            answering = each.session_id if each.pk in sources else None
        elif each.pk not in linked and alone.search(fold(each.text)):
            old_reply = each.reply_to_id and (each.session_id in chats or statement.pk in each.extras["memory_ids"])
            if old_reply or answering == each.session_id or (each.session_id in chats and DISTINCTIVE.search(value)):
                found.append(each.pk)
    return found
