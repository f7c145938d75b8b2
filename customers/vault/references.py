"""References such as `[PHONE:kdfm]`: making them, and turning them back into values or previews."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from django.db import transaction

from customers import identity
from customers.models import Customer
from customers.vault import crypto
from customers.vault.models import VaultEntry
from language.pii import REFERENCE, Kind
from language.pii.addresses_zh import region_of
from language.pii.folding import fold

# No digits and no vowels, so that a code is never read as a size, an order number or a word.
_ALPHABET = "bcdfghjkmnpqrstvwxz"
_SHORTEST_CODE = 4
_HIDDEN = "****"


@dataclass(frozen=True)
class Reference:
    kind: str
    text: str


def find(text: str) -> list[Reference]:
    """The references in masked text that have a value in the vault; `[CARD]` and its like have none."""
    return [Reference(mark["kind"], mark[0]) for mark in REFERENCE.finditer(text) if mark["code"]]


def store(customer: Customer, kind: str, value: str) -> str:
    """Put a value in the customer's vault and return its reference, which is the same every time."""
    kind = Kind(kind.upper()).value
    with transaction.atomic():
        identity.lock(customer.pk)
        entry = _entry(customer, kind, value)
        entry.save(update_fields=["last_used_at"] if entry.pk else None)
    return str(entry)


def reference_to(customer: Customer, kind: str, value: str) -> str:
    """The reference that `store` would return, with nothing stored."""
    return str(_entry(customer, kind.upper(), value))


def restore(customer: Customer, text: str) -> str:
    return restore_many(customer, [text])[0]


def preview(customer: Customer, text: str) -> str:
    return preview_many(customer, [text])[0]


def restore_many(customer: Customer, texts: Iterable[str]) -> list[str]:
    return _replace(customer, list(texts), _in_full)


def preview_many(customer: Customer, texts: Iterable[str]) -> list[str]:
    return _replace(customer, list(texts), obscure)


def restorer(customer: Customer) -> Callable[[str], str]:
    """`restore` for any number of texts that are not at hand yet, at the cost of one query."""
    return partial(_filler(VaultEntry.objects.filter(customer=customer), _in_full), customer.pk)


def previewer(customer_ids: Iterable[int]) -> Callable[[int, str], str]:
    """`preview` by customer id, for a page that shows several customers, at the cost of one query."""
    return _filler(VaultEntry.objects.filter(customer__in=set(customer_ids)), obscure)


def without_codes(text: str) -> str:
    """For lists that need no preview: `[PHONE]`."""
    return REFERENCE.sub(lambda mark: f"[{mark['kind']}]", text)


def obscure(kind: str, value: str) -> str:
    """Enough of a value for its owner to recognise it: 138****5678, l****@example.com, 杭州市西湖区****."""
    kind, value = kind.upper(), fold(value)
    if kind in (Kind.PASSWORD, Kind.CODE):
        return _HIDDEN
    if kind == Kind.EMAIL:
        return value[:1] + _HIDDEN + "".join(value.partition("@")[1:])
    if kind == Kind.ADDRESS:
        return region_of(value) + _HIDDEN
    compact = re.sub(r"\W", "", value)
    if kind == Kind.PHONE and (mobile := re.fullmatch(r"(?:0{0,2}86)?(1[3-9][0-9])[0-9]{4}([0-9]{4})", compact)):
        return mobile[1] + _HIDDEN + mobile[2]
    return _HIDDEN + compact[-4 if len(compact) >= 10 else -2 :]


def _entry(customer: Customer, kind: str, value: str) -> VaultEntry:
    digest = crypto.blind_index(kind, value)
    entries = list(VaultEntry.objects.filter(customer=customer, kind=kind).defer("value").order_by("pk"))
    if known := next((entry for entry in entries if entry.digest == digest), None):
        return known
    # Keyed by the customer too, so that references do not show two customers to share a value.
    letters = "".join(_ALPHABET[n % len(_ALPHABET)] for n in bytes.fromhex(crypto.keyed_hash(str(customer.pk), digest)))
    taken = {entry.code for entry in entries}
    code = next(letters[:length] for length in range(_SHORTEST_CODE, 17) if letters[:length] not in taken)
    return VaultEntry(customer=customer, kind=kind, code=code, digest=digest, value=value)


def _replace(customer: Customer, texts: list[str], show: Callable[[str, str], str]) -> list[str]:
    codes = {mark["code"] for text in texts for mark in REFERENCE.finditer(text) if mark["code"]}
    if not codes:
        return texts
    fill = _filler(VaultEntry.objects.filter(customer=customer, code__in=codes), show)
    return [fill(customer.pk, text) for text in texts]


def _filler(entries: Iterable[VaultEntry], show: Callable[[str, str], str]) -> Callable[[int, str], str]:
    """Fills in the references of a customer's text, from that customer's entries alone."""
    shown = {(entry.customer_id, str(entry)): show(entry.kind, entry.value) for entry in entries}
    return lambda customer_id, text: REFERENCE.sub(lambda mark: shown.get((customer_id, mark[0]), mark[0]), text)


def _in_full(kind: str, value: str) -> str:
    return value
