"""Customers who keep chatting through a fault, retrying as the portal does, and what must be true afterwards."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx

from tests.live import wait_for

SCRIPT = ["I live in Leeds", "Please refund the kettle", "yes", "I've moved to Bristol", "My shoe size is 42", "thanks"]
CUSTOMERS = 4


class Traffic:
    def __init__(self, server, fronts=()):
        self.server, self.fronts = server, fronts or [server]
        self.visitors = [server.visitor() for _ in range(CUSTOMERS)]
        self.answered, self.errors = [], []
        self.fault_began = threading.Event()
        server.call("POST", "/orders", body=[_kettle(visitor) for visitor in self.visitors])

    def through(self, fault):
        """The fault strikes while confirmations are in flight, and the last messages are held back until it has."""
        with ThreadPoolExecutor(CUSTOMERS) as pool:
            chats = [pool.submit(self._chat, visitor) for visitor in self.visitors]
            wait_for(lambda: len(self.answered) >= CUSTOMERS * 2, "the chats to get going")
            try:
                fault(self)
            finally:
                self.fault_began.set()
            for chat in chats:
                chat.result()
        return self

    def wait_for_an_error(self):
        self.fault_began.set()
        wait_for(lambda: self.errors, "a customer to be told of the fault")

    def wait_for_the_end(self):
        self.fault_began.set()
        wait_for(lambda: len(self.answered) == CUSTOMERS * len(SCRIPT), "the chats to finish")

    def _chat(self, visitor):
        for number, text in enumerate(SCRIPT):
            if number == 3:
                self.fault_began.wait(90)
            front = self.fronts[number % len(self.fronts)]
            self.answered.append(wait_for(lambda: self._send(front, visitor, text, number), "an answer"))  # noqa: B023

    def _send(self, front, visitor, text, number):
        body = {"text": text, "client_id": str(number)}
        try:
            response = front.request("POST", f"/sessions/{visitor.session}/messages", visitor.token, body)
        except httpx.TransportError:
            self.errors.append("unreachable")
        else:
            if response.status_code == 200:
                return response.json()
            assert response.status_code == 503, response.text[:200]
            self.errors.append(response.json()["detail"])
        time.sleep(1)
        return None

    def memories(self):
        for visitor in self.visitors:
            self.server.call("POST", f"/sessions/{visitor.session}/close", visitor.token, {})
        wait_for(lambda: not self.server.jobs_left(), "background work to finish")
        lists = [self.server.call("GET", f"/customers/{each.id}/memories")["results"] for each in self.visitors]
        return [sorted((row["key"], row["value"], row["confidence"]) for row in rows) for rows in lists]

    def assert_nothing_lost(self, undisturbed):
        assert self.memories() == undisturbed
        for visitor in self.visitors:
            said = visitor.messages()
            assert [message["text"] for message in said[::2]] == SCRIPT
            assert [message["role"] for message in said[1::2]] == ["assistant"] * len(SCRIPT)
            assert len(self.server.call("GET", f"/tickets?customer_id={visitor.id}")["results"]) == 1
        assert self.server.http.get("/healthz").json()["parked"] == 0


def undisturbed_memories(server):
    memories = Traffic(server).through(lambda traffic: None).memories()
    assert {value for _, value, _ in memories[0]} == {"Bristol", "42", "English"}, memories[0]
    return memories


def _kettle(visitor):
    return {
        "id": f"K{visitor.id}",
        "customer_id": visitor.id,
        "status": "shipped",
        "placed_at": (datetime.now(UTC) - timedelta(days=2)).isoformat(),
        "currency": "GBP",
        "total": "30.00",
        "items": [{"name": "Kettle", "quantity": 1, "price": "30.00"}],
    }
