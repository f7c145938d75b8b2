"""A stand-in on loopback for the parts of WooCommerce's REST API v3 that the connector uses."""

import base64
import json
import math
from collections import defaultdict
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from tests.loopback import in_background

LINES = ("line_items", "shipping_lines", "fee_lines")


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


def gross(line):
    return Decimal(line["total"]) + sum(Decimal(tax["total"]) for tax in line.get("taxes", []))


def lines_of(order):
    return [line for kind in LINES for line in order.get(kind, [])]


class ScriptedWooCommerce:
    """It has the real one's surprises: see `listing`, `update` and `refund`. Only HTTPS is not insisted on."""

    KEY, SECRET = "ck_test", "cs_test"

    def __init__(self):
        self.orders = {}
        self.products = {}  # a variable product has its variations under "children"
        self.tax_rates = {}  # by state
        self.notes, self.refunds = defaultdict(list), defaultdict(list)  # by order
        self.moved_money, self.restocked = Decimal(), 0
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
        if path in (["orders"], ["products"]):
            return self.listing(getattr(self, path[0]), request.query)
        if path == ["taxes"]:
            return 200, {}, [{"id": 1, "state": state} for state in self.tax_rates]
        if path == ["data", "currencies", "current"]:
            return 200, {}, {"code": "USD"}
        if path[0] == "products":
            if (product := self.products.get(int(path[1]))) is None:
                return error(404, "woocommerce_rest_product_invalid_id")
            return paged(product["children"], request.query) if path[2:] else (200, {}, product)
        if (order := self.orders.get(int(path[1]))) is None:
            return error(400 if request.method == "PUT" else 404, "woocommerce_rest_shop_order_invalid_id")
        if request.method == "GET":
            return 200, {}, getattr(self, path[2])[order["id"]] if path[2:] else order
        body = json.loads(request.body)
        self.writes.append((request.method, body))
        reply = {"refunds": self.refund, "notes": self.note, "": self.update}["".join(path[2:])](order, body)
        order["date_modified_gmt"] = "2026-06-01T00:00:00"
        lost, self.lose_next_write_reply = self.lose_next_write_reply, False
        return None if lost else reply

    def listing(self, table, query):
        """The trash is left out unless it is asked for."""
        assert (query["dates_are_gmt"], query["orderby"], query["order"]) == ("true", "modified", "asc")
        found = [row for row in table.values() if row["date_modified_gmt"] > query["modified_after"]]
        found = [row for row in found if (row["status"] == "trash") == (query.get("status") == "trash")]
        reply = paged(sorted(found, key=lambda row: (row["date_modified_gmt"], row["id"])), query)
        self.after_listing()
        return reply

    def update(self, order, body):
        """Any address works out tax and total again, even for a paid order. A new status does not."""
        order["status"] = body.get("status", order["status"])
        if "shipping" in body:
            order["shipping"] = order["shipping"] | body["shipping"]
            rate = self.tax_rates.get(order["shipping"]["state"], 0)
            for line in order["line_items"]:
                line["total_tax"] = f"{Decimal(line['total']) * rate:.2f}"
                line["taxes"] = [{"id": 1, "total": line["total_tax"]}] if rate else []
            order["total_tax"] = f"{sum(Decimal(line['total_tax']) for line in order['line_items']):.2f}"
            order["total"] = f"{sum(map(gross, lines_of(order))):.2f}"
        return 200, {}, order

    def note(self, order, body):
        self.notes[order["id"]].append(body)
        return 201, {}, body

    def refund(self, order, body):
        """Tax comes back only through the lines named. Money moves and goods are restocked unless it says no."""
        amount = Decimal(body["amount"])
        left = Decimal(order["total"]) + sum(Decimal(refund["total"]) for refund in order["refunds"])
        if not 0 < amount <= left:
            return error(500, "woocommerce_rest_cannot_create_order_refund")
        made = {"id": 900 + len(order["refunds"]), "amount": body["amount"]} | {kind: [] for kind in LINES}
        for asked in body.get("line_items", []):
            kind = next(kind for kind in LINES if any(line["id"] == asked["id"] for line in order.get(kind, [])))
            made[kind].append(
                {
                    "quantity": -asked.get("quantity", 0),
                    "total": str(-asked["refund_total"]),
                    "taxes": [{"id": tax["id"], "total": str(-tax["refund_total"])} for tax in asked["refund_tax"]],
                    "meta_data": [{"key": "_refunded_item_id", "value": str(asked["id"])}],
                }
            )
            self.restocked += asked.get("quantity", 0) * body.get("api_restock", True)
        self.moved_money += amount * body.get("api_refund", True)
        self.refunds[order["id"]].append(made)
        order["refunds"] = [*order["refunds"], {"id": made["id"], "reason": body["reason"], "total": f"-{amount}"}]
        if amount == left:
            order["status"] = "refunded"
        return 201, {}, made


def paged(rows, query):
    size, page = int(query["per_page"]), int(query["page"])
    content = json.dumps(rows[(page - 1) * size : page * size]).encode()
    return 200, {"X-WP-Total": len(rows), "X-WP-TotalPages": math.ceil(len(rows) / size)}, content
