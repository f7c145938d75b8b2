from django.core.management import CommandParser

from shop.importing.command import ImportCommand
from shop.importing.order_reader import OrderReader
from shop.records import OrderRecord


class Command(ImportCommand):
    help = "Load orders from a CSV, XLSX or JSON file. If any order is invalid, nothing is stored."
    reader = OrderReader

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--status", action="append", default=[], metavar="[WORD=]STATUS", help="what a status word, or none, means"
        )

    def line_for(self, order: OrderRecord) -> str:
        placed = f"{order.placed_at:%Y-%m-%d %H:%M} UTC"
        return f"#{order.number}  {order.status}  {placed}  {order.total} {order.currency}  items: {len(order.items)}"
