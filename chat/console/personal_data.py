from chat.console.models import CannedReply, DismissedQuestion, Note, Presence
from customers.holdings import impersonal, personal

personal(Note, via="session__customer", omit=("client_id",))
personal(DismissedQuestion, via="reply__customer")
impersonal(CannedReply, Presence)
