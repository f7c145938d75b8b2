"""What happens to a guest's chats when they sign in."""

from customers.models import Customer
from sessions_app.models import Message, Session


def carry_over(guest: Customer, customer: Customer) -> None:
    Session.objects.filter(customer=guest).update(customer=customer)
    Message.objects.filter(customer=guest).update(customer=customer)
