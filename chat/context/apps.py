from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from chat.context.budget import SMALLEST_BUDGET


class ContextConfig(AppConfig):
    name = "chat.context"

    def ready(self) -> None:
        if settings.CONTEXT_TOKENS < SMALLEST_BUDGET:
            raise ImproperlyConfigured(
                f"CONTEXT_TOKENS must be at least {SMALLEST_BUDGET}, to hold the tools and a reply."
            )
        if bool(settings.LLM_BASE_URL) != bool(settings.LLM_MODEL):
            raise ImproperlyConfigured("Set both LLM_BASE_URL and LLM_MODEL to use a language model, or neither.")
