"""A delivery address as one masked line: an optional recipient, the place, and an optional phone number."""

from dataclasses import dataclass

from customers.models import Customer
from customers.vault import references
from language import pii
from shop.masking import mask
from shop.models import Order

LONGEST_NAME = 40
SEPARATORS = " ,，;；、:："


@dataclass(frozen=True)
class AddressLine:
    place: str = ""  # a vault reference
    recipient: str = ""
    phone: str = ""  # a vault reference

    @classmethod
    def of(cls, masked: str) -> "AddressLine":
        found = {each.kind: each.text for each in references.find(masked)}
        rest = pii.REFERENCE.sub(" ", masked).strip(SEPARATORS)
        return cls(
            found.get("ADDRESS", ""), rest if found and len(rest) <= LONGEST_NAME else "", found.get("PHONE", "")
        )

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.recipient, self.place, self.phone)))


def with_contact_of(customer: Customer, order: Order, masked: str) -> str:
    """A new place keeps the recipient and phone number of the order's present address, unless it brings its own."""
    new = AddressLine.of(masked)
    if not new.place or not any(span.kind == pii.Kind.PHONE for span in pii.find(order.address)):
        return masked
    old = AddressLine.of(mask(customer, order.address))
    return str(AddressLine(new.place, new.recipient or (old.recipient if old.place else ""), new.phone or old.phone))


def is_that_of(customer: Customer, order: Order, masked: str) -> bool:
    place = references.restore(customer, AddressLine.of(masked).place or masked)
    return place.casefold() in order.address.casefold()
