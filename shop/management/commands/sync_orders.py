from collections import Counter
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from shop import sync
from shop.backends import ShopUnavailable, is_live
from shop.models import UnreadableOrder


class Command(BaseCommand):
    help = "Read the orders and products that changed in the shop's back end. The worker does so every five minutes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--all", action="store_true", help="read every order and product again")

    def handle(self, *_: Any, **given: Any) -> None:
        if not is_live():
            raise CommandError("No back end is connected. Set WOOCOMMERCE_URL or SHOP_BACKEND.")
        for noun, pull in (("orders", sync.pull), ("products", sync.pull_products)):
            try:
                pages = tqdm(pull(everything=given["all"]), noun, unit=" pages", leave=False, disable=None)
                counts: Counter[str] = sum(pages, Counter())
            except ShopUnavailable as error:
                raise CommandError(f"{error} The {noun} read so far are kept.") from None
            self.stdout.write(f"{counts['created']} {noun} created, {counts['updated']} updated.")
        for order in UnreadableOrder.objects.order_by("pk")[:20]:
            self.stderr.write(f"Order {order.remote_id} was left out. {order.reason}")
