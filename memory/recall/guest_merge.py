"""What happens to the vectors of a guest's messages when they sign in."""

from customers.models import Customer
from memory.recall.models import MessageVector
from memory.recall.tasks import request_indexing


def carry_over(guest: Customer, customer: Customer) -> None:
    if customer.memory_enabled:
        MessageVector.objects.filter(customer=guest).update(customer=customer)
        request_indexing(customer.pk)
