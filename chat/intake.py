"""What the conversation so far says about a message, before it is stored."""

from chat.readers.builtin import address_words
from chat.understanding.wordlists import cues
from customers.vault import references
from language import pii
from language.data import fold
from sessions_app import cache
from sessions_app.models import Message, Session

STALE = "stale"
LONGEST_ADDRESS = 200


def offered(session: Session, action: str) -> str:
    """An action is stored unmasked, so only one that we offered in this session is kept."""
    extras = [said.extras for said in cache.recent(session)]
    if any(button.get("action") == action for each in extras for button in each.get("buttons", ())):
        return action
    start, colon, picked = action.rpartition(":")
    pickers = {each["picker"]["action"] for each in extras if "picker" in each}
    return action if start + colon in pickers and not picked.strip("0123456789x,") else STALE


def with_address_vaulted(session: Session, text: str) -> str:
    """Where an address is asked for or announced, what could be one is one, even if masking would not see that."""
    if session.handler != Session.Handler.ASSISTANT or len(text) > LONGEST_ADDRESS * 2:
        return text
    place = cues.value("new_address", fold(text))
    expected = _is_expected(session)
    if not (expected or (place and cues.has("street", fold(text[place])))):
        return text
    address = address_words.trimmed(text[place] if place else text)
    if not address_words.could_be_address(address) or references.find(address) or pii.find(address):
        return text  # Masking takes care of what it finds, and never keeps a card number or a password.
    return text.replace(address, references.store(session.customer, "ADDRESS", address))


def _is_expected(session: Session) -> bool:
    """Asked for by the engine, or by a model in its own words."""
    state = cache.state(session)
    if state.get("question") == "address" or "address" in (state.get("proposal") or {}).get("details", ()):
        return True
    last = next((said for said in reversed(cache.recent(session)) if said.role != Message.Role.CUSTOMER), None)
    return last is not None and not state.get("question") and cues.has("asks_for_address", fold(last.text))
