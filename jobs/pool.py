"""The worker's threads. Each queue has its own, so a full one holds up no other."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from celery.concurrency.base import BasePool, apply_target

from jobs.models import Queue


class ThreadsByQueue(BasePool):
    body_can_be_buffer = True
    signal_safe = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.executors: dict[str, ThreadPoolExecutor] = {}

    def on_apply(
        self,
        target: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        callback: Callable[..., Any] | None = None,
        accept_callback: Callable[..., Any] | None = None,
        **options: Any,
    ) -> Future[Any]:
        task_name, _, request, *_ = args
        queue = request["delivery_info"]["routing_key"]
        # Urgent tasks do not wait for each other either: resumed turns may all be waiting for a model.
        lane = task_name if queue == Queue.URGENT else queue
        if lane not in self.executors:
            self.executors[lane] = ThreadPoolExecutor(self.limit, thread_name_prefix=lane)
        return self.executors[lane].submit(apply_target, target, args, kwargs, callback, accept_callback)

    def on_stop(self) -> None:
        for executor in self.executors.values():
            executor.shutdown(wait=False, cancel_futures=True)
        for executor in self.executors.values():
            executor.shutdown()
