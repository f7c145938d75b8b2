from typing import Any

from django.core.management.base import BaseCommand, CommandError

from config import startup
from language import embeddings


class Command(BaseCommand):
    help = "Fetches the embedding model and the tokenizer and trains the classifier, into CACHE_DIR."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        if not embeddings.prepare() and embeddings.model_name():
            raise CommandError("The embedding model is unavailable, for the reason above.")
        startup.load_models()
