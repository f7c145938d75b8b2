from itertools import groupby
from typing import Any

from django.core.management.base import BaseCommand

from config.settings.environment import DECLARED

INTRODUCTION = """# Settings

Each is an environment variable. A list is separated by commas, and a switch is `true` or `false`. The return window,
what needs approval, retention periods and memory policies are edited in the admin instead.
`manage.py describe_settings` prints this page.
"""
TOPICS = {
    "stack": "Data and services",
    "web": "The server",
    "chat": "Chats and the portal",
    "console": "Staff",
    "shop": "The shop",
    "llm": "The language model and its context",
    "search": "Embeddings",
    "memory": "Memory",
    "privacy": "Privacy",
}


class Command(BaseCommand):
    help = "Prints every setting with its default, as Markdown."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        self.stdout.write(INTRODUCTION)
        declared = sorted(DECLARED.items(), key=lambda item: list(TOPICS).index(item[1].topic))
        for topic, settings in groupby(declared, lambda item: item[1].topic):
            self.stdout.write(f"\n## {TOPICS[topic]}\n\n| Name | Default | |\n|---|---|---|")
            for name, setting in settings:
                self.stdout.write(f"| `{name}` | {_shown(setting.default)} | {setting.description} |")


def _shown(default: object) -> str:
    if isinstance(default, list):
        default = ",".join(default)
    return "" if default == "" else f"`{str(default).lower() if isinstance(default, bool) else default}`"
