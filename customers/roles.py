GRANTS = {
    "support": ["view_customer"],
    "compliance": ["view_customer", "view_auditevent"],
}
