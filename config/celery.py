"""The Celery application, its queues and its one schedule."""

import os

from celery import Celery
from celery.schedules import crontab
from kombu import Exchange, Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

# Each queue has threads of its own in every worker. A task that is not listed is ordinary, unless an import or a bulk
# task asked for it: then it is bulk too (see `jobs.queue.in_bulk`). A name may end in *.
QUEUES = {
    "urgent": ["privacy.erase*", "privacy.empty_caches", "chat.resume", "chat.recovery.*", "jobs.tasks.sweep"],
    "ordinary": [],
    "bulk": [
        "chat.console.tasks.digest_stale_chats",
        "memory.ask_model",
        "context.summarise",
        "memory.tasks.decay_daily",
        "memory.recall.tasks.catch_up",
        "shop.articles.tasks.catch_up",
        "shop.sync_orders",
        "shop.sync_products",
        "shop.embed_products",
        "privacy.retain",
    ],
}

# Each task, with its interval in seconds or its time of day.
SCHEDULE: dict[str, int | crontab] = {
    "jobs.tasks.sweep": 2,
    "chat.recovery.find_abandoned_turns": 6,
    "sessions_app.tasks.expire_idle_sessions": 30,
    "chat.console.tasks.reassure_waiting_customers": 60,
    "chat.console.tasks.find_stale_digests": 60,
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
app.conf.task_default_queue = "ordinary"
app.conf.task_queues = [Queue(name, Exchange(name), routing_key=name) for name in QUEUES]
app.conf.task_routes = {task: {"queue": name} for name, tasks in QUEUES.items() for task in tasks}
app.conf.beat_schedule = {
    name: {"task": name, "schedule": when, "options": {"expires": max(when * 2, 30)} if isinstance(when, int) else {}}
    for name, when in SCHEDULE.items()
}
app.set_default()
