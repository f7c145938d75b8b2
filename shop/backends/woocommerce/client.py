"""Requests to version 3 of WooCommerce's REST API."""

import json
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from pydantic import BaseModel, NaiveDatetime, TypeAdapter, ValidationError

from jobs import connections
from shop.backends import ShopRefused, ShopUnavailable

PAGE_SIZE = 100
# A customer waits for a single order. Nobody waits for a page of them.
ORDER_SECONDS = 8
PAGE_SECONDS = 60
LARGEST_ANSWER = 50_000_000
GATEWAY_REFUSED = b"woocommerce_rest_cannot_create_order_refund"


class NotFound(ShopRefused):
    pass


class Modified(BaseModel):
    id: int
    date_modified_gmt: NaiveDatetime


def pages_since(path: str, moment: datetime | None, **filters: str) -> Iterator[list[Any]]:
    """Something modified meanwhile shifts the pages, so each request starts from the last time seen."""
    after, page = moment or datetime.fromtimestamp(0, UTC), 1
    while True:
        query = {"orderby": "modified", "order": "asc", "per_page": PAGE_SIZE, "page": page, **filters}
        query |= {"modified_after": f"{after.astimezone(UTC):%Y-%m-%dT%H:%M:%S}", "dates_are_gmt": "true"}
        documents, headers = call("GET", path, seconds=PAGE_SECONDS, params=query)
        found = parse(list[Modified], documents)
        yield documents
        if _is_last(page, documents, headers):
            return
        # `modified_after` leaves out its own second, in which more may follow.
        reached = found[-1].date_modified_gmt.replace(tzinfo=UTC) - timedelta(seconds=1)
        after, page = (reached, 1) if reached > after else (after, page + 1)


def whole_list(path: str) -> Iterator[Any]:
    for page in count(1):
        documents, headers = call("GET", path, seconds=PAGE_SECONDS, params={"per_page": PAGE_SIZE, "page": page})
        yield from parse(list[Any], documents)
        if _is_last(page, documents, headers):
            return


def _is_last(page: int, documents: list[Any], headers: httpx.Headers) -> bool:
    pages = headers.get("X-WP-TotalPages", "")
    return not documents or (page >= int(pages) if pages.isdecimal() else len(documents) < PAGE_SIZE)


def parse(shape: Any, document: Any) -> Any:
    try:
        return TypeAdapter(shape).validate_python(document)
    except ValidationError:
        raise ShopUnavailable("WooCommerce's answer is not what was asked for.") from None


def call(method: str, path: str, *, seconds: float = ORDER_SECONDS, **request: Any) -> tuple[Any, httpx.Headers]:
    site = urlsplit(settings.WOOCOMMERCE_URL)
    if site.scheme != "https" and site.hostname not in ("127.0.0.1", "localhost", "::1"):
        raise ShopRefused("WOOCOMMERCE_URL must begin with https://, or the key would travel in the clear.")
    url = f"{settings.WOOCOMMERCE_URL.rstrip('/')}/wp-json/wc/v3/{path}"
    key = (settings.WOOCOMMERCE_KEY, settings.WOOCOMMERCE_SECRET)
    connections.release()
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
    if status == 404 and b"product_invalid_id" in body:
        raise NotFound("WooCommerce has no such product.")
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
