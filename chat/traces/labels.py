"""The codes in a trace, in words for staff."""

from django.utils.translation import gettext_lazy as _

# In the order of the bar.
BLOCKS = {
    "instructions": _("Instructions"),
    "tools": _("Tool list"),
    "state": _("State"),
    "constraints": _("Hard constraints"),
    "requests": _("Requests in this chat"),
    "memories": _("Memories"),
    "articles": _("Articles"),
    "summaries": _("Topic summaries"),
    "notes": _("Notes on older turns"),
    "history": _("Recent turns"),
    "message": _("Message"),
    "tool_results": _("Tool results"),
    "reserve": _("Kept free for the reply"),
}
FATES = {"shortened": _("Shortened"), "dropped": _("Dropped")}
REASONS = {
    "duplicate": _("already in the context"),
    "no room": _("no room in the budget"),
    "topic closed": _("its topic is closed"),
    "older turn": _("a note stands for it"),
    "key fields": _("cut to its key fields"),
}
STAGES = {
    "understand": _("Reading the message"),
    "recall": _("Recall"),
    "plan": _("Running the commands"),
    "context": _("Assembling the context"),
    "model": _("Waiting for the model"),
}
FALLBACKS = {
    "overflow": _("The request was too long for the model, even on a smaller budget."),
    "deadline": _("The model did not finish in time."),
    "steps": _("The model kept calling tools without replying."),
    "malformed": _("The model's answer could not be used."),
    "markup": _("The model wrote markup instead of a reply."),
    "unsupported_number": _("The model's reply named a number that no tool result showed."),
    "unsupported_amount": _("The model's reply named an amount that no tool result showed."),
    "unsupported_action": _("The model's reply called something done that no tool result showed."),
    "unauthorised": _("The provider refused the key."),
    "no_credit": _("The provider's account has run out of credit."),
    "resting": _("The model's endpoint failed a moment ago, and was left to rest."),
    "cut_short": _("The model's reply ran into the reply limit."),
    "filtered": _("The provider's filter stopped the reply."),
    "rate_limited": _("The provider's rate limit was reached."),
}
OTHER_FALLBACK = _("The model's endpoint failed.")
