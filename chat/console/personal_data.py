from chat.console.models import CannedReply, ChatWords, DismissedQuestion, Note, Outcome, PoorAnswer, Presence
from customers.holdings import impersonal, personal

personal(Note, via="session__customer", omit=("client_id",))
personal(DismissedQuestion, via="reply__customer")
personal(Outcome, via="session__customer")
personal(PoorAnswer, via="reply__customer", omit=("wording",))
personal(ChatWords, via="session__customer", omit=("revision", "withheld", "text"))
impersonal(CannedReply, Presence)
