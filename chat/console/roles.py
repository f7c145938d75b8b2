GRANTS = {
    "support": ["view_note", "add_note", "view_cannedreply", "add_cannedreply", "add_dismissedquestion"],
    "supervisor": ["reveal_value", "change_cannedreply", "delete_cannedreply"],
}
