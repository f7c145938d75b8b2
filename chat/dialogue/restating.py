"""A yes that repeats what was proposed, such as "yes, the boots in 43", adds nothing and so is still consent."""

import re

from chat.dialogue import choosing, cues
from chat.dialogue.desk import Desk
from chat.understanding import acts
from chat.understanding.cues import plain
from chat.understanding.products import Mention
from chat.understanding.reading import Reading

MARK = "■"
# Never an address or another masked value: in plain text, they all look alike.
REPEATABLE = ("size", "replacement")


def as_consent(desk: Desk) -> Reading | None:
    proposal = desk.state.proposal
    if proposal is None or desk.before.question != "confirmation" or desk.reading.act == "affirm":
        return None
    if MARK in desk.text or choosing.names_another_order(desk, desk.text):
        return None
    text = plain(desk.text)
    order = desk.orders.get(proposal.order_id or "")
    if order and len(order.items) == 1:  # One item of several would be a narrower request.
        named = Mention(text).evidence_for(order.items[0])
        text = "".join(MARK if place in named else character for place, character in enumerate(text))
    for value in filter(None, (proposal.order_id, *map(proposal.details.get, REPEATABLE))):
        text = re.sub(rf"(?<![a-z\d]){re.escape(plain(value))}(?![a-z\d])", MARK, text)
    agrees = MARK in text and acts.consents(cues.without("restated", text), proposal.intent, outright=True)
    return Reading(("answer",), act="affirm") if agrees else None
