from contextlib import suppress
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from customers.identity import CustomerGone
from language import embeddings
from memory.recall import indexing
from shop.articles import tasks as articles


class Command(BaseCommand):
    help = "Embed now, with a progress bar, whatever lacks a vector of the present model. Safe while the shop runs."

    def handle(self, *args: Any, **options: Any) -> None:
        if not embeddings.prepare():
            raise CommandError("There is no embedding model to index with. Check EMBEDDING_MODEL.")
        articles.embed_passages.run("")
        behind = list(indexing.customers_behind())
        finished = all(map(_index, tqdm(behind, unit=" customers", disable=None)))
        if not finished or articles.unembedded().exists():
            raise CommandError("The embedding model stopped answering. Run this again to carry on.")
        self.stdout.write(f"Indexed the articles and {len(behind)} customers with {embeddings.model_name()}.")


def _index(customer_id: int) -> bool:
    with suppress(CustomerGone):
        while (progress := indexing.advance(customer_id)) is indexing.Progress.MORE_TO_DO:
            pass
        return progress is indexing.Progress.DONE
    return True
