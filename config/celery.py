"""The Celery application and its one schedule."""

import os

from celery import Celery
from celery.schedules import crontab

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

# Each task, with its interval in seconds or its time of day.
SCHEDULE: dict[str, int | crontab] = {
    "jobs.tasks.sweep": 2,
    "chat.recovery.find_abandoned_turns": 3,
    "sessions_app.tasks.expire_idle_sessions": 30,
    "chat.console.tasks.reassure_waiting_customers": 60,
    "memory.recall.tasks.catch_up": 60,
    "shop.articles.tasks.catch_up": 60,
    "shop.sync.schedule": 300,
    "memory.tasks.settle_what_is_due": 600,
    "customers.tasks.drop_expired_tokens": crontab(minute="17"),
    "privacy.tasks.schedule_retention": crontab(minute="17"),
    "memory.tasks.decay_daily": crontab(hour="3", minute="10"),
}

app = Celery("regulars")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.beat_schedule = {
    name: {"task": name, "schedule": when, "options": {"expires": max(when * 2, 30)} if isinstance(when, int) else {}}
    for name, when in SCHEDULE.items()
}
app.set_default()
