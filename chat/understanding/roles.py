GRANTS = {
    "support": ["view_taughtphrase", "add_taughtphrase", "change_taughtphrase", "delete_taughtphrase"],
}
