"""Tell the shop what happened, signed as standardwebhooks.com describes, until it answers 2xx."""

import base64
import hashlib
import hmac
import json
import time
from typing import Any

import httpx
from django.conf import settings
from django.utils import timezone

from customers.models import Customer
from jobs.errors import Permanent
from jobs.queue import enqueue
from shop.models import WebhookDelivery

TIMEOUT_SECONDS = 10


class NotDelivered(Exception):
    pass


def emit(event: str, payload: dict[str, Any], *, customer: Customer | None = None) -> None:
    """Call this in the transaction that makes the event true. The payload holds nothing that a customer wrote.

    Erasing `customer` drops the event if it is still undelivered.
    """
    if not settings.WEBHOOK_URL:
        return
    body = json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": payload}, default=str)
    delivery = WebhookDelivery.objects.create(body=body, customer=customer)
    enqueue("shop.deliver_webhook", delivery.pk, customer_id=delivery.customer_id)


def signature(key: bytes, message: bytes) -> str:
    """Base64 of the HMAC-SHA256, as both our webhooks and WooCommerce's are signed."""
    return base64.b64encode(hmac.digest(key, message, hashlib.sha256)).decode()


def deliver(delivery: WebhookDelivery) -> None:
    ref, now = str(delivery.pk), str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "Webhook-Id": ref,
        "Webhook-Timestamp": now,
        "Webhook-Signature": "v1," + signature(_key(), f"{ref}.{now}.{delivery.body}".encode()),
    }
    try:
        # Streamed, so that the answer's body is never waited for.
        with httpx.stream(
            "POST", settings.WEBHOOK_URL, content=delivery.body, headers=headers, timeout=TIMEOUT_SECONDS
        ) as response:
            if not response.is_success:
                raise NotDelivered(f"WEBHOOK_URL answered {response.status_code}.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise NotDelivered(f"WEBHOOK_URL could not be reached ({type(error).__name__}).") from None
    delivery.delete()


def _key() -> bytes:
    secret = settings.WEBHOOK_SECRET
    if not (settings.WEBHOOK_URL and secret):
        raise Permanent("Webhooks need both WEBHOOK_URL and WEBHOOK_SECRET.")
    try:
        return base64.b64decode(secret.removeprefix("whsec_")) if secret.startswith("whsec_") else secret.encode()
    except ValueError:
        raise Permanent("After whsec_, WEBHOOK_SECRET must be base64.") from None
