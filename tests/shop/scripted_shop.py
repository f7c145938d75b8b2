"""A stand-in on loopback for the parts of WooCommerce's REST API v3 that the connector uses."""

import base64
import json
import math
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from tests.loopback import in_background


@contextmanager
def serving(answer):
    """`answer(request)` gives (status, headers, JSON or bytes), or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query))
            reply = answer(
                SimpleNamespace(method=self.command, path=url.path, query=query, headers=self.headers, body=body)
            )
            if reply:
                status, headers, content = reply
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

        do_GET = do_POST = do_PUT = handle_any

        def log_message(self, *args):
            pass

    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        yield f"http://127.0.0.1:{server.server_port}"


def error(status, code):
    return status, {}, {"code": code, "message": "Refused.", "data": {"status": status}}


class ScriptedWooCommerce:
    KEY, SECRET = "ck_test", "cs_test"

    def __init__(self):
        self.orders = {}
        self.requests = []
        self.writes = []
        self.forced = {}  # a reply for each method, given instead of doing the work
        self.lose_next_write_reply = False
        self.after_listing = lambda: None

    def __call__(self, request):
        self.requests.append(request)
        if request.headers["Authorization"] != "Basic " + base64.b64encode(b"ck_test:cs_test").decode():
            return error(401, "woocommerce_rest_cannot_view")
        if request.method in self.forced:
            return self.forced[request.method]
        path = request.path.removeprefix("/wp-json/wc/v3/").split("/")
        if path == ["orders"]:
            return self.listing(request.query)
        if (order := self.orders.get(int(path[1]))) is None:
            return error(400 if request.method == "PUT" else 404, "woocommerce_rest_shop_order_invalid_id")
        if request.method == "GET":
            return 200, {}, order
        body = json.loads(request.body)
        self.writes.append((request.method, body))
        reply = self.refund(order, body) if path[2:] == ["refunds"] else self.update(order, body)
        order["date_modified_gmt"] = "2026-06-01T00:00:00"
        lost, self.lose_next_write_reply = self.lose_next_write_reply, False
        return None if lost else reply

    def listing(self, query):
        assert (query["dates_are_gmt"], query["orderby"], query["order"]) == ("true", "modified", "asc")
        found = [order for order in self.orders.values() if order["date_modified_gmt"] > query["modified_after"]]
        found.sort(key=lambda order: (order["date_modified_gmt"], order["id"]))
        size, page = int(query["per_page"]), int(query["page"])
        content = json.dumps(found[(page - 1) * size : page * size]).encode()
        self.after_listing()
        return 200, {"X-WP-Total": len(found), "X-WP-TotalPages": math.ceil(len(found) / size)}, content

    def update(self, order, body):
        order["status"] = body.get("status", order["status"])
        order["shipping"] = order["shipping"] | body.get("shipping", {})
        return 200, {}, order

    def refund(self, order, body):
        order["refunds"] = [*order["refunds"], {"id": 900, "reason": body["reason"], "total": f"-{body['amount']}"}]
        if Decimal(order["total"]) + sum(Decimal(refund["total"]) for refund in order["refunds"]) == 0:
            order["status"] = "refunded"
        return 201, {}, {"id": 900, "amount": body["amount"]}
