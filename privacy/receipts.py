"""What an erasure's receipt says was checked, and what it says was not."""

from django.utils.translation import gettext_lazy as _

from privacy.models import Erasure

CHECKS = {
    "rows": _("No declared table has a row about the person."),
    "references": _("No column of any table points at the person or at one of their chats."),
    "cache": _("The cache holds none of their chats."),
    "database_file": _("The unused parts of the database file were overwritten, and its log was emptied."),
}
NOT_CHECKED = {
    "database_file": _("The database's own files and log, which keep deleted rows until they are overwritten."),
    "linked_guests": _("Guest chats: this erasure did not look for any."),
    "other_chats": _("What others wrote about the person, and guest chats that gave none of their orders' details."),
    "backups": _("Backups. They hold the person until they expire, and a restore erases the person again."),
    "outside": _("The shop's own systems, model providers, e-mails that were sent and exports that were downloaded."),
}
LEFT_OUT = {
    "proven_guests": _("Guests who proved one of the person's orders, and were left out"),
    "mentioning_guests": _("Guests who only typed the person's e-mail address or phone number"),
    "unclaimed_orders": _("Orders with the person's contact details that belong to no account"),
}


def not_checked(receipt: Erasure) -> list[str]:
    """Names from `NOT_CHECKED`. Receipts from before guests were linked have an empty `left_out`."""
    done = {*receipt.verified, *(["linked_guests"] if receipt.left_out else [])}
    return [name for name in NOT_CHECKED if name not in done]
