"""The export as one JSON document: the data, and what the law says that a person must be told about it."""

from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from chat.console.models import Note
from customers.models import AuditEvent, Customer
from customers.vault import references
from privacy import inventory, retention
from privacy.export.collecting import Row, rows_of
from privacy.models import DataRequest, HeldRecord

Document = dict[str, Any]
STAFF_ONLY = (Note, HeldRecord)


def build(customer: Customer, guests: Sequence[Customer] = (), *, through_staff: bool) -> Document:
    """What a customer downloads by themselves leaves out what only staff may release."""
    people = [customer, *guests]
    data: dict[str, list[Row]] = {}
    for person in people:
        restore = references.restorer(person)
        for holding in inventory.holdings():
            if through_staff or holding.model not in STAFF_ONLY:
                data.setdefault(holding.label, []).extend(_restored(rows_of(holding, person.pk), restore))
    if not through_staff:
        for request in data[DataRequest._meta.label_lower]:
            del request["note"]
    events = AuditEvent.objects.filter(customer_number__in=[person.pk for person in people]).order_by("pk")
    with translation.override(language_of(customer)):
        return {
            "customer_id": customer.external_id,
            "guest_ids": [guest.external_id for guest in guests],
            "exported_at": timezone.now(),
            "not_included": [] if through_staff else [_not_included()],
            "purposes": _purposes(),
            "sources": _sources(),
            "recipients": _recipients(),
            "retention": [{"data": str(period), "days": period.days} for period in retention.periods()],
            "rights": _rights(),
            "data": data,
            "audit": list(events.exclude(action__startswith="hold.").values("at", "action")),
        }


def language_of(customer: Customer) -> str:
    """Django's code for the language that the customer chose, or last wrote in."""
    latest = customer.sessions.exclude(language="").order_by("-last_active_at").values_list("language", flat=True)
    return "zh-hans" if (customer.language or latest.first()) == "zh" else "en"


def _restored(value: Any, restore: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _restored(item, restore) for key, item in value.items()}
    if isinstance(value, list):
        return [_restored(item, restore) for item in value]
    return restore(value) if isinstance(value, str) else value


def _not_included() -> str:
    """The same for everybody, so that it does not tell whether there is a note or a hold."""
    return _(
        "This download leaves out our staff's private notes, anything kept for legal reasons, and chats that you had "
        "without signing in. To get those too, ask for a person in the chat and request a full copy of your data."
    )


def _purposes() -> list[str]:
    return [
        _("To answer your questions and to carry out what you ask about your orders."),
        _("To remember what you have told us, so that you need not repeat it. Memories are inferred automatically."),
        _("To let our staff check the assistant's answers and improve them."),
    ]


def _sources() -> list[str]:
    return [
        _("What you wrote in the chat, and earlier chats that the shop imported."),
        _("The shop's records of your account and orders."),
        _("Replies and notes by our staff."),
    ]


def _recipients() -> list[str]:
    """Worked out from the settings, so that it names the services that are really in use."""
    recipients = [_("The shop's staff and the shop's own systems, including other assistants that it has connected.")]
    for address in (settings.LLM_BASE_URL, settings.EMBEDDING_BASE_URL):
        if host := urlsplit(address).hostname:
            wording = _("The language model service at %(host)s, with your contact and identity details masked.")
            recipients.append(wording % {"host": host})
    return list(dict.fromkeys(recipients))


def _rights() -> list[str]:
    return [
        _("You can correct or delete what we remember, switch memory off, or ask to be erased, from the chat page."),
        _("The assistant applies the shop's rules automatically. You can always ask for a person to look again."),
        _("You can complain to the data protection authority where you live."),
    ]
