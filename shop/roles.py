GRANTS = {
    "support": [
        "view_order",
        "view_ticket",
        "add_ticket",
        "change_ticket",
        "view_shoprules",
        "view_product",
        "view_variant",
    ],
    "supervisor": [
        "approve_ticket",
        "change_shoprules",
        "import_orders",
        *(f"{action}_{model}" for action in ("add", "change", "delete") for model in ("product", "variant")),
    ],
    "compliance": ["view_order", "view_ticket", "anonymise_order"],
}
