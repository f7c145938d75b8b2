from customers.holdings import impersonal, personal
from customers.vault.models import KeyCheck, VaultEntry

personal(VaultEntry, omit=("digest",))
impersonal(KeyCheck)
