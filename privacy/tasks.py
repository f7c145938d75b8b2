from celery import shared_task

from jobs.queue import JobTask, PeriodicTask
from privacy import erasure, process_caches, retention


@shared_task(base=JobTask, name=erasure.ERASE, max_attempts=12)
def erase(receipt_id: str) -> None:
    erasure.remove(receipt_id)


@shared_task(base=JobTask, name=erasure.WIPE, max_attempts=12)
def erase_unused_bytes(_ref: str) -> None:
    erasure.wipe_and_sign()


@shared_task(base=JobTask, name=erasure.EMPTY_CACHES)
def empty_caches(_ref: str) -> None:
    process_caches.empty_everywhere()


@shared_task(base=JobTask, name="privacy.retain")
def enforce_retention(_ref: str) -> None:
    retention.enforce()


@shared_task(base=PeriodicTask)
def schedule_retention() -> None:
    enforce_retention.enqueue()
