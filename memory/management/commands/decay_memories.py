from collections import Counter
from contextlib import suppress
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.utils import timezone

from customers.identity import CustomerGone
from memory import catalogue, decay
from memory.models import MemoryProgress, Statement

OUTCOMES = {
    "expired": "memories expired",
    "faded": "memories faded or over the cap",
    "due": "plans come true",
    "lapsed": "reviews lapsed",
    "faded_summaries": "summaries faded",
    "merged_summaries": "summaries merged",
}


class Command(BaseCommand):
    help = "Runs the nightly decay of memories now."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="List what would go, and change nothing.")

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        totals: Counter[str] = Counter()
        for customer_id in MemoryProgress.objects.order_by("pk").values_list("pk", flat=True):
            with suppress(CustomerGone):
                plan = decay.plan(customer_id, timezone.now()) if dry_run else decay.run(customer_id)
                totals.update({outcome: len(getattr(plan, outcome)) for outcome in OUTCOMES})
                if dry_run:
                    self._list(customer_id, plan)
        counts = ", ".join(f"{totals[outcome]} {words}" for outcome, words in OUTCOMES.items())
        self.stdout.write(f"{'Dry run: ' if dry_run else ''}{counts}.")

    def _list(self, customer_id: int, plan: decay.Plan) -> None:
        """By number and attribute: a terminal's log is no place for the values."""
        for outcome in OUTCOMES:
            for row in getattr(plan, outcome):
                what = catalogue.without_topic(row.key) if isinstance(row, Statement) else "summary"
                self.stdout.write(f"customer #{customer_id}: {what} {row}: {outcome.partition('_')[0]}")
