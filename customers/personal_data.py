from customers.holdings import impersonal, personal
from customers.models import AuditEvent, Customer, RecoveryCode, Token

personal(Customer, via="pk", omit=("legal_hold", "withdrawals", "accounts_deleted"))
personal(Token, omit=("digest",))
impersonal(AuditEvent, RecoveryCode)
