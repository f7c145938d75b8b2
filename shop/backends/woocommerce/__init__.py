"""WooCommerce, through version 3 of its REST API."""

import html
import logging
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.utils.translation import gettext_noop
from pydantic import BaseModel, Field, ValidationError

from shop import addresses, items
from shop.backends import Backend, NeedsStaff, ShopRefused
from shop.backends.woocommerce import refunds
from shop.backends.woocommerce.client import PAGE_SECONDS, NotFound, call, pages_since, parse, whole_list
from shop.backends.woocommerce.documents import (
    Lines,
    RemoteOrder,
    RemoteProduct,
    RemoteVariant,
    read_order,
    read_product,
)
from shop.items import Line
from shop.models import Order, UnreadableOrder
from shop.records import OrderRecord, ProductRecord

WOULD_REPRICE = gettext_noop("Saving this address could change the order's tax or recipient. Enter it in WooCommerce.")
NOT_PAID = gettext_noop(
    "WooCommerce shows no payment for this order, so no refund was recorded. If the customer paid, for example on "
    "delivery, repay them by hand. If not, take the amount off the order."
)
OVERTAKEN = gettext_noop("The order has been changed or refunded in WooCommerce since. Check it, and repay by hand.")
logger = logging.getLogger(__name__)


class Currency(BaseModel):
    code: str = Field(pattern="^[A-Z]{3}$")


class Note(BaseModel):
    note: str


def read_orders(documents: list[dict[str, Any]]) -> list[OrderRecord]:
    """One unreadable order must not hold up all the others, so it is left out, and listed for staff."""
    records, unreadable = [], {}
    for document in documents:
        try:
            if document.get("status") != "trash" and (record := read_order(document)):
                records.append(record)
        except ShopRefused as refusal:
            unreadable[str(document["id"])[:64]] = str(refusal)
    UnreadableOrder.objects.filter(remote_id__in=[str(document["id"]) for document in documents]).delete()
    UnreadableOrder.objects.bulk_create(
        [UnreadableOrder(remote_id=name, reason=reason) for name, reason in unreadable.items()], ignore_conflicts=True
    )
    return records


class WooCommerce(Backend):
    def fetch(self, order: Order) -> OrderRecord | None:
        try:
            remote, record = self._find(order)
        except NotFound:
            return None
        # Tidying away an order that was sent does not cancel it.
        return None if remote.status == "trash" and order.status != Order.Status.PENDING else record

    def changed_since(self, moment: datetime | None) -> Iterator[list[OrderRecord]]:
        return map(read_orders, pages_since("orders", moment))

    def removed_since(self, moment: datetime | None) -> Iterator[str]:
        """The usual list leaves out the trash."""
        for page in pages_since("orders", moment, status="trash"):
            yield from (str(document["id"]) for document in page if document.get("status") == "trash")

    def products_since(self, moment: datetime | None) -> Iterator[list[ProductRecord]]:
        currency = self._currency()
        for page in pages_since("products", moment):
            yield [record for document in page if (record := self._product(document, currency))]

    def fetch_product(self, external_id: str) -> ProductRecord | None:
        try:
            return self._product(call("GET", f"products/{int(external_id)}")[0], self._currency())
        except NotFound:
            return None

    def cancel(self, order: Order) -> None:
        remote, record = self._find(order)
        if record.status != Order.Status.CANCELLED:
            self._update_unshipped(remote, record, {"status": "cancelled"})

    def change_address(self, order: Order, address: str) -> None:
        """A customer types one line. Splitting it would be a guess, and old parts left beside it would mislead."""
        remote, record = self._find(order)
        place, phone = addresses.without_phone(address)
        if remote.would_be_repriced or not addresses.is_only_a_place(place) or self._has_tax_rates():
            raise NeedsStaff(WOULD_REPRICE)
        shipping = {"address_1": place, "address_2": "", "city": "", "state": "", "postcode": ""}
        self._update_unshipped(remote, record, {"shipping": shipping | ({"phone": phone} if phone else {})})

    def add_note(self, order: Order, text: str) -> None:
        path = f"orders/{self._find(order)[0].id}/notes"
        if text not in (html.unescape(each.note) for each in parse(list[Note], call("GET", path)[0])):
            call("POST", path, json={"note": html.escape(text, quote=False), "customer_note": False})

    def refund(self, order: Order, reference: str) -> None:
        remote, record = self._find(order)
        if _has_refund(remote, reference) or (remote.repaid and remote.repaid >= remote.total):
            return
        if remote.date_paid_gmt and remote.total:
            parts = self._unrefunded(remote)
            goods = [parts.pop(line.id) for line in remote.line_items if line.id in parts]
            self._record_refund(remote, reference, remote.total - remote.repaid, goods, [*parts.values()])
        elif record.status == Order.Status.PENDING:
            self._update_unshipped(remote, record, {"status": "cancelled"})
        elif remote.total:
            raise NeedsStaff(NOT_PAID)

    def refund_part(self, order: Order, reference: str, amount: Decimal, lines: Sequence[Line]) -> None:
        remote, record = self._find(order)
        if _has_refund(remote, reference):
            return
        if not remote.date_paid_gmt:
            raise NeedsStaff(NOT_PAID)
        if amount > remote.total - remote.repaid:
            raise NeedsStaff(OVERTAKEN)
        parts = self._unrefunded(remote)
        arriving = [item.as_json() | {"remote_id": item.remote_id} for item in record.items]
        placed = items.in_place(order.items, arriving, keep_gaps=True)
        goods = [_part_for(placed[line.index], line.quantity, remote, parts) for line in lines]
        charges = [parts[line.id] for line in remote.charges if lines]
        self._record_refund(remote, reference, amount, goods, charges)

    def _unrefunded(self, remote: RemoteOrder) -> dict[int, refunds.Part]:
        earlier = [*whole_list(f"orders/{remote.id}/refunds")] if remote.refunds else []
        return refunds.unrefunded(remote, parse(list[Lines], earlier))

    def _record_refund(
        self, remote: RemoteOrder, reference: str, amount: Decimal, goods: list[refunds.Part], rest: list[refunds.Part]
    ) -> None:
        smallest = min(Decimal(1).scaleb(int(remote.total.as_tuple().exponent)), items.CENT)
        body = {
            "amount": f"{amount.quantize(smallest)}",
            "reason": reference,
            "line_items": refunds.line_items(amount, goods, rest, smallest),
            # Unless told otherwise, WooCommerce moves money and puts the goods back in stock.
            "api_refund": settings.WOOCOMMERCE_API_REFUND,
            "api_restock": False,
        }
        call("POST", f"orders/{remote.id}/refunds", seconds=PAGE_SECONDS, json=body)

    def _has_tax_rates(self) -> bool:
        """Then even an untaxed order may be taxed at its new address. A shop that does not say may have some."""
        try:
            return call("GET", "taxes", params={"per_page": 1})[0] != []
        except ShopRefused:
            return True

    def _currency(self) -> str:
        return parse(Currency, call("GET", "data/currencies/current")[0]).code

    def _product(self, document: Any, currency: str) -> ProductRecord | None:
        try:
            product = RemoteProduct.model_validate(document)
            variants: list[RemoteVariant] = [product]
            if product.type == "variable":
                variants = [*map(RemoteVariant.model_validate, whole_list(f"products/{product.id}/variations"))]
        except ValidationError as error:
            logger.warning("A WooCommerce product was left out: its %s cannot be read.", error.errors()[0]["loc"])
            return None
        return read_product(product, variants, currency)

    def _find(self, order: Order) -> tuple[RemoteOrder, OrderRecord]:
        """Plugins number orders their own way, so an order's number is only trusted as its id if the answer agrees."""
        remote_id = order.remote_id or order.number
        if remote_id.isascii() and remote_id.isdecimal():
            document, _ = call("GET", f"orders/{remote_id}")
            remote, record = parse(RemoteOrder, document), read_order(document)
            if record and record.number == order.number:
                return remote, record
        raise NotFound("WooCommerce has no such order.")

    def _update_unshipped(self, remote: RemoteOrder, record: OrderRecord, fields: dict[str, Any]) -> None:
        if record.status != Order.Status.PENDING:
            raise ShopRefused(f"The order is already {record.status} in WooCommerce.")
        parse(RemoteOrder, call("PUT", f"orders/{remote.id}", json=fields)[0])


def _has_refund(remote: RemoteOrder, reference: str) -> bool:
    return any(refund.reason == reference for refund in remote.refunds)


def _part_for(item: items.Item, quantity: int, remote: RemoteOrder, parts: dict[int, refunds.Part]) -> refunds.Part:
    line = next((line for line in remote.line_items if str(line.id) == item.get("remote_id")), None)
    if line is None or not item["quantity"]:
        raise NeedsStaff(OVERTAKEN)
    wanted = line.quantity * quantity / item["quantity"]  # 1.5 metres of cloth are one item here.
    if wanted > parts[line.id].quantity:
        raise NeedsStaff(OVERTAKEN)
    return parts[line.id].of(wanted)
