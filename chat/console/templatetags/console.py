from datetime import datetime

from django import template
from django.template.defaultfilters import date
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.console import labels, previews
from customers.models import Customer
from customers.vault import references
from memory import display
from sessions_app.models import Session

register = template.Library()
register.filter(labels.label)
register.filter(labels.tone)
register.filter(references.without_codes)
register.filter("in_words", display.value)


@register.filter
def previewed(text: str, known: previews.Previews) -> str:
    return known.html(text)


@register.filter
def who(customer: Customer) -> str:
    return customer.name or (
        _("Guest %(number)d") % {"number": customer.pk} if customer.is_guest else customer.external_id
    )


@register.filter
def standing(chat: Session) -> str:
    """A badge with the chat's outcome once it has one, or else its status."""
    outcome = getattr(chat, "outcome", None)
    code, words = (outcome.kind, outcome.get_kind_display()) if outcome else (chat.status, chat.get_status_display())
    return format_html('<span class="rg-badge {}">{}</span>', labels.STANDINGS[code], capfirst(words))


@register.filter
def elapsed(moment: datetime) -> str:
    """The time since then, which live.js keeps up to date."""
    written = date(timezone.localtime(moment), "SHORT_DATETIME_FORMAT")
    return format_html('<time data-elapsed datetime="{}" title="{}">{}</time>', moment.isoformat(), written, written)
