GRANTS = {"support": ["view_session", "change_session", "view_message", "view_transition", "view_photo"]}
