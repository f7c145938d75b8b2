"""Words for the codes that sessions, states and recall use."""

from django.utils.translation import gettext_lazy as _

INTENTS = {
    "track_order": _("Track an order"),
    "cancel_order": _("Cancel an order"),
    "refund": _("Refund or return"),
    "exchange": _("Exchange"),
    "change_address": _("Change the address"),
    "track_refund": _("Track a refund"),
    "invoice": _("Invoice"),
    "complaint": _("Complaint"),
    "missing_item": _("A missing or wrong item"),
    "repair": _("A repair"),
    "price_protection": _("Price protection"),
    "delivery": _("A wish about delivery"),
    "return_parcel": _("A parcel sent back"),
    "withdraw": _("Withdraw a request"),
    "product": _("A question about a product"),
    "request": _("Another request for staff"),
    "human": _("Talk to a person"),
    "policy": _("A question about the shop"),
    "memory": _("Something to remember"),
    "answer": _("An answer"),
    "smalltalk": _("Small talk"),
    "other": _("Something else"),
}
HANDOFF_REASONS = {
    "requested": _("Asked for a person"),
    "too_many_failures": _("The assistant was stuck"),
    "taken_over": _("Staff stepped in"),
}
RISKS = {"low": _("Low risk"), "medium": _("Medium risk"), "high": _("High risk")}
MOODS = {"angry": _("Angry"), "unhappy": _("Unhappy"), "calm": _("Calm"), "pleased": _("Pleased")}
DETAILS = {
    "reason": _("Reason"),
    "fault": _("Fault"),
    "size": _("Size"),
    "replacement": _("Replacement"),
    "address": _("Address"),
    "title": _("Invoice title"),
    "tax_number": _("Tax number"),
    "email": _("E-mail"),
    "complaint": _("Complaint"),
    "wish": _("Wish"),
    "note": _("Note"),
    "return_parcel": _("Return parcel"),
    "price_difference": _("Price difference"),
}
CASES = {
    "unfinished": _("Unfinished"),
    "answered": _("Answered"),
    "done": _("Done"),
    "refused": _("Refused"),
    "dropped": _("Dropped"),
}
RECALLED = {"fact": _("Memory"), "summary": _("Summary"), "message": _("Message")}
SIGNALS = {
    "meaning": _("meaning"),
    "words": _("shared words"),
    "neighbours": _("nearby messages"),
    "session": _("the same chat"),
    "answer": _("answers a question"),
    "link": _("linked to a match"),
    "completion": _("completes a match"),
    "speaker": _("who said it"),
    "date": _("the date asked about"),
    "task": _("the order in hand"),
    "recency": _("recent"),
    "use": _("strength"),
    "question": _("only a question"),
    "outdated": _("outdated"),
}
WORDS = {
    "intent": INTENTS,
    "handoff": HANDOFF_REASONS,
    "risk": RISKS,
    "mood": MOODS,
    "detail": DETAILS,
    "recalled": RECALLED,
    "signal": SIGNALS,
    "case": CASES,
}

# The colour of a badge, for any status or level.
TONES = {
    "success": ("delivered", "approved", "resolved", "pleased", "done", "kept"),
    "warning": ("medium", "waiting", "open", "pending", "unhappy", "unfinished"),
    "danger": ("high", "angry", "rejected", "refused", "overdue", "by_hand"),
    "info": ("shipped", "staff"),
}
# The same for a chat: its outcome once it has one, or else its status.
STANDINGS = {
    **dict.fromkeys(["closed", "expired", "small_talk", "empty"], ""),
    **dict.fromkeys(["open", "handed_over"], "info"),
    **dict.fromkeys(["done", "answered"], "success"),
    "abandoned": "warning",
    "not_understood": "danger",
}


def label(code: str | None, kind: str) -> str:
    return str(WORDS[kind].get(code or "") or (code or "").replace("_", " "))


def tone(code: str) -> str:
    return next((tone for tone, codes in TONES.items() if code in codes), "")
