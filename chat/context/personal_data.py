from chat.context.models import TopicSummary, TurnNote
from customers.holdings import personal

personal(TurnNote, via="session__customer")
personal(TopicSummary, via="session__customer", omit=("first_id", "last_id", "left_out"))
