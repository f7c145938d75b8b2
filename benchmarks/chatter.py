"""What the benchmarks' customers own and say. The sentences are model-written."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from typing import Any

# Each has a number in it, so that no two messages share a cached embedding.
LINES = [
    "Where are my shoes? I have been waiting for {} hours",
    "Does shipping cost anything if I spend {} dollars?",
    "我的耳机到哪了，已经等了{}个小时",
    "I want to return the headphones, they crackle after {} minutes",
    "never mind, leave it for another {} minutes",
    "My budget is {} dollars",
    "买满{}元可以用优惠券吗",
    "Has the jacket shipped yet? I fly out in {} hours",
]
GOODS = {"Running shoes": "shipped", "Wireless headphones": "delivered", "Winter jacket": "pending"}


def messages() -> Iterator[str]:
    return (line.format(number) for line, number in zip(cycle(LINES), count(11)))


def orders_of(customer_id: str) -> list[dict[str, Any]]:
    now = datetime.now(UTC)
    return [
        {
            "id": f"{customer_id}-{place}",
            "customer_id": customer_id,
            "status": status,
            "placed_at": (now - timedelta(days=4)).isoformat(),
            "delivered_at": (now - timedelta(days=1)).isoformat() if status == "delivered" else None,
            "currency": "USD",
            "total": "49.00",
            "items": [{"name": name, "quantity": 1, "price": "49.00"}],
        }
        for place, (name, status) in enumerate(GOODS.items())
    ]


def history(count: int, in_a_session: int = 50) -> dict[str, Any]:
    began = datetime(2024, 1, 1, tzinfo=UTC)
    rows = [
        {"external_id": str(n), "role": "customer", "text": text, "sent_at": (began + timedelta(minutes=n)).isoformat()}
        for n, text in zip(range(count), messages(), strict=False)
    ]
    starts = range(0, count, in_a_session)
    return {"sessions": [{"external_id": str(at), "messages": rows[at : at + in_a_session]} for at in starts]}
