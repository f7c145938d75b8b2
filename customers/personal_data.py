from customers.holdings import impersonal, personal
from customers.models import AuditEvent, Customer, Token

personal(Customer, via="pk", omit=("legal_hold", "withdrawals"))
personal(Token, omit=("digest",))
impersonal(AuditEvent)
