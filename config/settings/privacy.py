from .environment import setting

VAULT_KEY_FILE = setting("VAULT_KEY_FILE", "", "The vault's keys. Unset: generated into `DATA_DIR/keys/vault.json`.")
ERASURE_LEDGER = setting(
    "ERASURE_LEDGER", "", "The file that lists erasures as keyed hashes. Unset: `DATA_DIR/erasure-ledger.txt`."
)
EXPORT_LINK_HOURS = setting("EXPORT_LINK_HOURS", 72, "How long a link to a customer's export works.")
PRIVACY_REQUEST_DAYS = setting("PRIVACY_REQUEST_DAYS", 30, "Days from a privacy request to its due date.")
