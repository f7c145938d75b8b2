from config.settings.environment import setting

VAULT_KEY_FILE = setting("VAULT_KEY_FILE", "", "The vault's key file; `vault-keys.json` in DATA_DIR if empty.")
ERASURE_LEDGER = setting(
    "ERASURE_LEDGER", "", "The file that lists erasures as keyed hashes; `erasure-ledger.txt` in DATA_DIR if empty."
)
