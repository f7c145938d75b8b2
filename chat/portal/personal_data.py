from chat.portal.models import Account
from customers.holdings import personal

personal(Account, omit=("login_digest", "password"))
