"""The export as one JSON document: the data, and what the law says that a person must be told about it."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from customers.models import AuditEvent, Customer
from customers.vault import references
from privacy import inventory, retention
from privacy.export.collecting import rows_of

Document = dict[str, Any]


def build(customer: Customer) -> Document:
    data = {holding.label: rows_of(holding, customer.pk) for holding in inventory.holdings()}
    events = AuditEvent.objects.filter(customer_number=customer.pk).order_by("pk")
    with translation.override(language_of(customer)):
        return {
            "customer_id": customer.external_id,
            "exported_at": timezone.now(),
            "purposes": _purposes(),
            "sources": _sources(),
            "recipients": _recipients(),
            "retention": [{"data": str(period), "days": period.days} for period in retention.periods()],
            "rights": _rights(),
            "data": _restored(data, references.restorer(customer)),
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
