GRANTS = {
    "support": ["view_article"],
    "supervisor": ["add_article", "change_article", "delete_article"],
}
