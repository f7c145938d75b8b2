from collections import Counter
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from shop import sync
from shop.backends import ShopUnavailable, is_live


class Command(BaseCommand):
    help = "Read the orders that changed in the shop's back end. The worker also does this every five minutes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--all", action="store_true", help="read every order again")

    def handle(self, *_: Any, **given: Any) -> None:
        if not is_live():
            raise CommandError("No back end is connected. Set WOOCOMMERCE_URL or SHOP_BACKEND.")
        try:
            pages = tqdm(sync.pull(everything=given["all"]), unit=" pages", leave=False, disable=None)
            counts: Counter[str] = sum(pages, Counter())
        except ShopUnavailable as error:
            raise CommandError(f"{error} The orders read so far are kept.") from None
        self.stdout.write(f"{counts['created']} orders created, {counts['updated']} updated.")
