"""Masked text as staff see it: `138****5678` in place of each reference."""

from collections.abc import Iterable
from typing import Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from chat.console.reveal import REASONS
from customers.models import Customer
from customers.vault import references
from language.pii import REFERENCE


class Previews:
    """The previews of one customer's values in the given texts, fetched in one query."""

    reasons = REASONS

    def __init__(self, customer: Customer, texts: Iterable[str], user: Any) -> None:
        marks = list({reference.text for text in texts for reference in references.find(text)})
        pairs = zip(marks, references.preview_many(customer, marks), strict=True)
        self.shown = {mark: preview for mark, preview in pairs if preview != mark}
        self.may_reveal = user.has_perm("console.reveal_value")

    def html(self, text: str) -> SafeString:
        # A reference holds no character that escaping changes, so it is still found afterwards.
        return mark_safe(REFERENCE.sub(lambda mark: self._chip(mark[0]), escape(text)))

    def _chip(self, mark: str) -> str:
        if self.may_reveal and mark in self.shown:
            button = '<button type="button" class="rg-masked" data-reference="{}" title="{}">{}</button>'
            return format_html(button, mark, _("Reveal"), self.shown[mark])
        return format_html('<span class="rg-masked">{}</span>', self.shown.get(mark) or references.without_codes(mark))
