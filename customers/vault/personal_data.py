from customers.holdings import impersonal, personal
from customers.vault.models import KeyCheck, VaultEntry

personal(VaultEntry, omit=("digest", "contact_index", "ending_index"))
impersonal(KeyCheck)
