"""What each part of the context is worth: `manage.py ablate`."""
