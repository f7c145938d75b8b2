import logging

from celery import shared_task

from jobs.queue import JobTask, PeriodicTask
from language import embeddings
from memory import learning
from memory.recall import indexing

CUSTOMERS_A_ROUND = 200
logger = logging.getLogger(__name__)


def request_indexing(customer_id: int) -> None:
    index_customer.enqueue(customer_id, customer_id=customer_id)


@shared_task(base=JobTask, name="recall.index")
def index_customer(ref: str) -> None:
    """An import is embedded once extraction has read it and asks again, so that both share one pass of the encoder."""
    if not learning.is_importing(int(ref)) and indexing.advance(int(ref)) is indexing.Progress.MORE_TO_DO:
        request_indexing(int(ref))


@shared_task(base=PeriodicTask)
def catch_up() -> None:
    """After a change of model, or a spell without one. A few at a time, so that live work is not kept waiting."""
    behind = indexing.customers_behind()
    if (count := behind.count()) and embeddings.prepare():
        logger.info("Indexing for %s: %s customers to go", embeddings.model_name(), count)
        for customer_id in behind[:CUSTOMERS_A_ROUND]:
            request_indexing(customer_id)
