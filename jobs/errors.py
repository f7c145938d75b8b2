"""What a job may raise. Any other exception is taken as temporary and retried."""


class Permanent(Exception):
    """Trying again cannot help. The message is shown to staff, so it holds no personal data."""


class Obsolete(Exception):
    """What the job was for no longer exists, so it counts as done."""
