GRANTS = {
    "compliance": [
        "view_person",
        "export_person",
        "erase_person",
        "hold_person",
        "view_erasure",
        "view_datarequest",
        "add_datarequest",
        "change_datarequest",
        "view_retentionperiod",
        "change_retentionperiod",
    ],
}
