"""What happens to a guest's chats when they sign in."""

from customers.models import Customer
from sessions_app import email_addresses, unread
from sessions_app.models import Message, OutgoingEmail, Session


def carry_over(guest: Customer, customer: Customer) -> None:
    Session.objects.filter(customer=guest).update(customer=customer)
    Message.objects.filter(customer=guest).update(customer=customer)
    OutgoingEmail.objects.filter(customer=guest).update(customer=customer)
    email_addresses.carry_over(guest, customer)
    unread.mail_later(customer.pk)  # the guest's own job ends with the guest
