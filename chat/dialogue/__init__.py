"""The conversation: what a message means for the task in hand, and what to do and say next."""
