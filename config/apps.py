from importlib import import_module

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate
from django.utils.module_loading import autodiscover_modules


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from customers.staff import sync_roles

        import_module("config.celery")  # every command may ask for work, and needs the queues and the broker
        autodiscover_modules("receivers")
        autodiscover_modules("tasks")
        import_module("chat.recovery")  # chat/tasks/ holds the assistant's tasks, not Celery's
        post_migrate.connect(sync_roles, sender=apps.get_app_config("customers"))
