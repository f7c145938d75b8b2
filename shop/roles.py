GRANTS = {
    "support": ["view_order", "view_ticket", "change_ticket", "view_shoprules"],
    "supervisor": ["approve_ticket", "change_shoprules", "import_orders"],
    "compliance": ["view_order", "view_ticket", "anonymise_order"],
}
