"""Finding a person from whatever staff have been told. Contact details are compared as keyed hashes."""

import unicodedata
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from chat.portal.models import Account
from customers.models import Customer
from memory.models import UserMemory
from shop import contacts


def find(term: str) -> QuerySet[Customer]:
    """As `identified_by`, or by part of an id, of a name or of a remembered name, or by a phone's last digits."""
    term = term.strip()
    remembered = UserMemory.objects.filter(_contains("value", term), key="self.name", status=UserMemory.Status.ACTIVE)
    return Customer.objects.filter(
        _identified(term)
        | Q(external_id__icontains=term)
        | _contains("name", term)
        | Q(pk__in=remembered.values("customer"))
        | contacts.phone_ends_with(term)
    )


def identified_by(term: str) -> QuerySet[Customer]:
    """By the whole of an id, a name, an order number, an e-mail address, a phone number or a sign-in name."""
    return Customer.objects.filter(_identified(term.strip()))


def _identified(term: str) -> Q:
    account = Account.objects.filter(login_digest=Account.digest_of(term)).values("customer")
    return Q(external_id__iexact=term) | Q(name__iexact=term) | Q(pk__in=account) | contacts.known_by(term)


def _contains(field: str, term: str) -> Q:
    """Every word, in any order. SQLite ignores case only in ASCII, so É is also looked for as it is usually written."""
    every = Q()
    for word in unicodedata.normalize("NFKC", term).split()[:6]:
        every &= reduce(or_, (Q(**{f"{field}__icontains": each}) for each in {word, word.lower(), word.title()}))
    return every
