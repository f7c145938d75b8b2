from datetime import datetime
from typing import Any

from django.dispatch import receiver

from customers.emails import emails_given
from sessions_app import email_addresses


@receiver(emails_given)
def keep_addresses(addresses: dict[int, tuple[str, datetime]], from_orders: bool, **signal: Any) -> None:
    email_addresses.keep_from_shop(addresses, from_orders=from_orders)
