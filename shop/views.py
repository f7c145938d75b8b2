"""Where WooCommerce posts its webhooks."""

import hmac
import json
import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from shop import orders, sync, tasks, webhooks
from shop.backends import is_live, woocommerce


@csrf_exempt
@require_POST
def woocommerce_webhook(request: HttpRequest) -> HttpResponse:
    """WooCommerce switches a webhook off after five failures, so a signed one that is no use to us still gets 200."""
    secret = settings.WOOCOMMERCE_WEBHOOK_SECRET
    if not secret:
        return JsonResponse({"detail": "Set WOOCOMMERCE_WEBHOOK_SECRET to receive webhooks."}, status=404)
    if re.fullmatch(rb"webhook_id=\d+", request.body):
        return HttpResponse()  # The unsigned ping that it sends when a webhook is saved.
    expected = webhooks.signature(secret.encode(), request.body)
    if not hmac.compare_digest(expected.encode(), request.headers.get("X-WC-Webhook-Signature", "").encode()):
        return JsonResponse({"detail": "X-WC-Webhook-Signature does not match the body."}, status=401)
    try:
        document = json.loads(request.body)
        remote_id = str(int(document["id"]))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return JsonResponse({"detail": "The body must be a JSON object with an id."}, status=400)
    topic = request.headers.get("X-WC-Webhook-Topic", "")
    if topic == "order.deleted" or (topic.startswith("order.") and document.get("status") == "trash"):
        sync.order_removed(remote_id)
    elif topic.startswith("product.") and is_live():
        parent = document.get("parent_id") if document.get("type") == "variation" else None
        tasks.sync_products.enqueue(parent if isinstance(parent, int) and parent else remote_id)
    elif topic.startswith("order."):
        orders.upsert(woocommerce.read_orders([document]))
    return HttpResponse()
