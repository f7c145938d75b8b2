"""WooCommerce, through version 3 of its REST API."""

import json
import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from pydantic import BaseModel, NaiveDatetime, TypeAdapter, ValidationError

from shop.backends import Backend, ShopRefused, ShopUnavailable
from shop.importing.conventions import Conventions
from shop.importing.documents import entry_of
from shop.importing.layouts import LAYOUTS, Columns
from shop.importing.options import Options, read_statuses
from shop.importing.problems import Problem, Unreadable
from shop.importing.reading import OrderReader, Staged
from shop.models import Order
from shop.records import OrderRecord

PAGE_SIZE = 100
# A customer waits for a single order. Nobody waits for a page of them.
ORDER_SECONDS = 8
PAGE_SECONDS = 60
LARGEST_ANSWER = 50_000_000
GATEWAY_REFUSED = b"woocommerce_rest_cannot_create_order_refund"
logger = logging.getLogger(__name__)


class NotFound(ShopRefused):
    pass


class Refund(BaseModel):
    reason: str = ""
    total: Decimal


class RemoteOrder(BaseModel):
    """What the connector needs of an order, besides its record."""

    id: int
    total: Decimal
    date_modified_gmt: NaiveDatetime
    date_paid_gmt: str | None = None
    refunds: list[Refund] = []


def read_order(document: Any) -> OrderRecord | None:
    """Read as an exported file would be. None for a draft; raises `ShopRefused` for an order that makes no sense."""
    try:
        options = Options(statuses=read_statuses(settings.WOOCOMMERCE_STATUSES.split(",")), decimal=".")
        columns, entry = Columns(LAYOUTS["woocommerce"], {}), entry_of(document)
        staged = Staged(entry.row, [columns.pick(line.headers, line.cells) for line in entry.lines], entry.fault)
        return OrderReader(columns, Conventions(options, long_ids_intact=True)).read([staged])
    except Problem as problem:
        remedy = " Add it to WOOCOMMERCE_STATUSES." if problem.column == "status" else ""
        raise ShopRefused(f"The order's {problem.column or 'content'} cannot be read.{remedy}") from None
    except Unreadable as error:
        raise ShopRefused(str(error)) from None


def read_orders(documents: list[dict[str, Any]]) -> list[OrderRecord]:
    """One unreadable order must not hold up all the others, so it is logged and left out."""
    records = []
    for document in documents:
        try:
            records.append(read_order(document))
        except ShopRefused as refusal:
            logger.warning("WooCommerce order %.20s was left out. %s", document.get("id"), str(refusal))
    return [record for record in records if record]


class WooCommerce(Backend):
    def fetch(self, order: Order) -> OrderRecord | None:
        try:
            return self._find(order)[1]
        except NotFound:
            return None

    def changed_since(self, moment: datetime | None) -> Iterator[list[OrderRecord]]:
        """An order modified meanwhile shifts the pages, so each request starts from the last time seen."""
        after, page = moment or datetime.fromtimestamp(0, UTC), 1
        while True:
            query = {"orderby": "modified", "order": "asc", "per_page": PAGE_SIZE, "page": page}
            query |= {"modified_after": f"{after.astimezone(UTC):%Y-%m-%dT%H:%M:%S}", "dates_are_gmt": "true"}
            documents, headers = _call("GET", "orders", seconds=PAGE_SECONDS, params=query)
            found = _parse(list[RemoteOrder], documents)
            yield read_orders(documents)
            pages = headers.get("X-WP-TotalPages", "")
            if not found or (page >= int(pages) if pages.isdecimal() else len(found) < PAGE_SIZE):
                return
            # `modified_after` leaves out its own second, in which more orders may follow.
            reached = found[-1].date_modified_gmt.replace(tzinfo=UTC) - timedelta(seconds=1)
            after, page = (reached, 1) if reached > after else (after, page + 1)

    def cancel(self, order: Order) -> None:
        remote, record = self._find(order)
        if record.status != Order.Status.CANCELLED:
            self._update_unshipped(remote, record, {"status": "cancelled"})

    def change_address(self, order: Order, address: str) -> None:
        """A customer types one line. Splitting it would be a guess, and old parts left beside it would mislead."""
        shipping = {"address_1": address, "address_2": "", "city": "", "state": "", "postcode": ""}
        self._update_unshipped(*self._find(order), {"shipping": shipping})

    def refund(self, order: Order, reference: str) -> None:
        remote, record = self._find(order)
        left = remote.total + sum(refund.total for refund in remote.refunds)  # Their totals are negative.
        if any(refund.reason == reference for refund in remote.refunds):
            return
        if left > 0 and remote.date_paid_gmt:
            # WooCommerce moves money unless `api_refund` says otherwise.
            body = {"amount": f"{left:.2f}", "reason": reference, "api_refund": settings.WOOCOMMERCE_API_REFUND}
            _call("POST", f"orders/{remote.id}/refunds", seconds=PAGE_SECONDS, json=body)
        elif record.status == Order.Status.PENDING:
            self._update_unshipped(remote, record, {"status": "cancelled"})

    def _find(self, order: Order) -> tuple[RemoteOrder, OrderRecord]:
        """Plugins number orders their own way, so an order's number is only trusted as its id if the answer agrees."""
        remote_id = order.remote_id or order.number
        if remote_id.isascii() and remote_id.isdecimal():
            document, _ = _call("GET", f"orders/{remote_id}")
            remote, record = _parse(RemoteOrder, document), read_order(document)
            if record and record.number == order.number:
                return remote, record
        raise NotFound("WooCommerce has no such order.")

    def _update_unshipped(self, remote: RemoteOrder, record: OrderRecord, fields: dict[str, Any]) -> None:
        if record.status != Order.Status.PENDING:
            raise ShopRefused(f"The order is already {record.status} in WooCommerce.")
        _parse(RemoteOrder, _call("PUT", f"orders/{remote.id}", json=fields)[0])


def _parse(shape: Any, document: Any) -> Any:
    try:
        return TypeAdapter(shape).validate_python(document)
    except ValidationError:
        raise ShopUnavailable("WooCommerce's answer is not an order.") from None


def _call(method: str, path: str, *, seconds: float = ORDER_SECONDS, **request: Any) -> tuple[Any, httpx.Headers]:
    site = urlsplit(settings.WOOCOMMERCE_URL)
    if site.scheme != "https" and site.hostname not in ("127.0.0.1", "localhost", "::1"):
        raise ShopRefused("WOOCOMMERCE_URL must begin with https://, or the key would travel in the clear.")
    url = f"{settings.WOOCOMMERCE_URL.rstrip('/')}/wp-json/wc/v3/{path}"
    key = (settings.WOOCOMMERCE_KEY, settings.WOOCOMMERCE_SECRET)
    deadline, body = time.monotonic() + seconds, bytearray()
    try:
        with httpx.stream(method, url, auth=key, timeout=seconds, **request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline or len(body) > LARGEST_ANSWER:
                    raise ShopUnavailable("WooCommerce's answer is too slow or too large.")
        _check_status(response.status_code, body)
        return json.loads(body), response.headers
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ShopUnavailable(f"WooCommerce could not be reached ({type(error).__name__}).") from None
    except (ValueError, RecursionError):
        raise ShopUnavailable("WooCommerce's answer is not JSON. Check WOOCOMMERCE_URL.") from None


def _check_status(status: int, body: bytearray) -> None:
    if status in (401, 403):
        raise ShopRefused("WooCommerce refused the key. Check WOOCOMMERCE_KEY, its secret, and that it may write.")
    if status in (400, 404) and b"order_invalid_id" in body:  # 404 to a read, 400 to an update
        raise NotFound("WooCommerce has no such order.")
    if GATEWAY_REFUSED in body and status >= 400:
        raise ShopRefused("WooCommerce could not create the refund. Check the payment gateway before retrying.")
    if status == 501:
        raise ShopRefused("WooCommerce's web server blocks this kind of request (501). Check its ModSecurity rules.")
    if status == 400:
        raise ShopRefused("WooCommerce rejected the request (400). Check that it is up to date, and its own log.")
    if status >= 500 or status in (408, 429):
        raise ShopUnavailable(f"WooCommerce answered {status}.")
    if status >= 300:
        raise ShopRefused(f"WooCommerce answered {status}. Check WOOCOMMERCE_URL, and that permalinks are not plain.")
