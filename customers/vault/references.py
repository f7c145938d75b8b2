"""References such as `[PHONE:kdfm]`: making them, and turning them back into values or previews."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Left
from django.utils import timezone

from customers import identity
from customers.models import Customer
from customers.vault import contact_indexes, crypto
from customers.vault.models import VaultEntry
from language.pii import REFERENCE, Kind
from language.pii.addresses_zh import region_of
from language.pii.folding import fold

# No digits and no vowels, so that a code is never read as a size, an order number or a word.
_ALPHABET = "bcdfghjkmnpqrstvwxz"
_SHORTEST_CODE = 4
_HIDDEN = "****"

Value = tuple[Kind, str]
Sieve = Callable[[list[Value]], set[Value]]


@dataclass(frozen=True)
class Reference:
    kind: str
    text: str


def find(text: str) -> list[Reference]:
    """The references in masked text that have a value in the vault; `[CARD]` and its like have none."""
    return [Reference(mark["kind"], mark[0]) for mark in REFERENCE.finditer(text) if mark["code"]]


def store(customer: Customer, kind: str, value: str) -> str:
    """Put a value in the customer's vault and return its reference, which is the same every time."""
    return store_many(customer, [(Kind(kind.upper()), value)])[0]


def store_many(customer: Customer, values: list[Value], *, shops_own: Sieve | None = None) -> list[str]:
    """A few queries, however many values there are.

    For a text by the shop, `shops_own` picks, from the values that are new to the vault, those that are not the
    customer's. Staff see these whole and nobody is found by them, until the customer types one too.
    """
    with transaction.atomic(savepoint=False):
        identity.lock(customer.pk)
        entries = _entries(customer, values)
        distinct = {entry.digest: (entry, value) for entry, value in zip(entries, values, strict=True)}.values()
        new = {value: entry for entry, value in distinct if not entry.pk}
        the_shops = shops_own(list(new)) if shops_own and new else set()
        for value, entry in new.items():
            entry.from_shop = value in the_shops
            for name, index in ({} if entry.from_shop else contact_indexes.of(*value)).items():
                setattr(entry, name, index)
        known = [(entry, value) for entry, value in distinct if entry.pk]
        VaultEntry.objects.bulk_create(new.values())
        VaultEntry.objects.filter(pk__in=[entry.pk for entry, _ in known]).update(last_used_at=timezone.now())
        for entry, value in known:
            if entry.from_shop and not shops_own:
                VaultEntry.objects.filter(pk=entry.pk).update(from_shop=False, **contact_indexes.of(*value))
    return list(map(str, entries))


def references_to(customer: Customer, values: list[Value]) -> list[str]:
    """The references that `store_many` would return, with nothing stored."""
    return list(map(str, _entries(customer, values)))


def carry_over(guest: Customer, customer: Customer) -> None:
    """A guest's messages keep their references when they sign in, so a value that both have typed now has two."""
    taken = VaultEntry.objects.filter(customer=customer, kind=OuterRef("kind"), code=OuterRef("code"))
    VaultEntry.objects.filter(~Exists(taken), customer=guest).update(customer=customer)


def restore(customer: Customer, text: str) -> str:
    return restore_many(customer, [text])[0]


def preview(customer: Customer, text: str) -> str:
    return preview_many(customer, [text])[0]


def restore_many(customer: Customer, texts: Iterable[str]) -> list[str]:
    return _replace(customer, list(texts), _in_full)


def preview_many(customer: Customer, texts: Iterable[str]) -> list[str]:
    return _replace(customer, list(texts), _for_staff)


def restorer(customer: Customer) -> Callable[[str], str]:
    """`restore` for any number of texts that are not at hand yet, at the cost of one query."""
    return partial(_filler(VaultEntry.objects.filter(customer=customer), _in_full), customer.pk)


def previewer(customer_ids: Iterable[int]) -> Callable[[int, str], str]:
    """`preview` by customer id, for a page that shows several customers, at the cost of one query."""
    return _filler(VaultEntry.objects.filter(customer__in=set(customer_ids)), _for_staff)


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


def _entries(customer: Customer, values: list[Value]) -> list[VaultEntry]:
    """The stored entry for each value, or an unsaved one with a code that is free."""
    digests = {value: crypto.blind_index(*value) for value in set(values)}
    letters = {digest: _letters(customer, digest) for digest in digests.values()}
    vault = VaultEntry.objects.filter(customer=customer).alias(start=Left("code", _SHORTEST_CODE))
    near = Q(digest__in=letters) | Q(start__in={each[:_SHORTEST_CODE] for each in letters.values()})
    stored: list[VaultEntry] = list(vault.filter(near).only("kind", "code", "digest", "from_shop").order_by("-pk"))
    entries, taken = {entry.digest: entry for entry in stored}, {entry.code for entry in stored}
    for kind, value in values:
        if (digest := digests[kind, value]) not in entries:
            codes = (letters[digest][:length] for length in range(_SHORTEST_CODE, 17))
            taken.add(code := next(code for code in codes if code not in taken))
            entries[digest] = VaultEntry(customer_id=customer.pk, kind=kind, code=code, digest=digest, value=value)
    return [entries[digests[value]] for value in values]


def _letters(customer: Customer, digest: str) -> str:
    """Keyed by the customer too, so that references do not show two customers to share a value."""
    return "".join(_ALPHABET[n % len(_ALPHABET)] for n in bytes.fromhex(crypto.keyed_hash(str(customer.pk), digest)))


def _replace(customer: Customer, texts: list[str], show: Callable[[VaultEntry], str]) -> list[str]:
    codes = {mark["code"] for text in texts for mark in REFERENCE.finditer(text) if mark["code"]}
    if not codes:
        return texts
    fill = _filler(VaultEntry.objects.filter(customer=customer, code__in=codes), show)
    return [fill(customer.pk, text) for text in texts]


def _filler(entries: Iterable[VaultEntry], show: Callable[[VaultEntry], str]) -> Callable[[int, str], str]:
    """Fills in the references of a customer's text, from that customer's entries alone."""
    shown = {(entry.customer_id, str(entry)): show(entry) for entry in entries}
    return lambda customer_id, text: REFERENCE.sub(lambda mark: shown.get((customer_id, mark[0]), mark[0]), text)


def _in_full(entry: VaultEntry) -> str:
    return entry.value


def _for_staff(entry: VaultEntry) -> str:
    return entry.value if entry.from_shop else obscure(entry.kind, entry.value)
