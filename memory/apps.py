from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class MemoryConfig(AppConfig):
    name = "memory"
    verbose_name = _("Memory")

    def ready(self) -> None:
        from memory import catalogue

        catalogue.attributes()  # a fault in the shop's catalogue stops start-up, not a customer's turn
