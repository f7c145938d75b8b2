GRANTS = {
    "support": [
        *("view_taughtphrase", "add_taughtphrase", "change_taughtphrase", "delete_taughtphrase"),
        *("view_pin", "add_pin", "delete_pin"),
    ],
}
