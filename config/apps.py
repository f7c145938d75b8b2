from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate
from django.utils.module_loading import autodiscover_modules


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from config.celery import app
        from customers.staff import sync_roles
        from jobs.queue import SCHEDULE

        autodiscover_modules("receivers")
        autodiscover_modules("work")
        app.conf.beat_schedule = SCHEDULE
        post_migrate.connect(sync_roles, sender=apps.get_app_config("customers"))
