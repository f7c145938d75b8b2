from typing import Any

from django.core.management.base import BaseCommand

from config import startup


class Command(BaseCommand):
    help = "Fetches the embedding model and the tokenizer and trains the classifier, into CACHE_DIR."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        startup.load_models()
