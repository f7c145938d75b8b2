"""What the dialogue so far says about a message before it is stored."""

from chat.dialogue import cues
from customers.vault import references
from language import pii
from sessions_app import hot
from sessions_app.models import Session

STALE = "stale"


def offered(session: Session, action: str) -> str:
    """An action is stored unmasked, so only one that we offered in this session is kept."""
    buttons = (button for said in hot.recent(session) for button in said.extras.get("buttons", ()))
    return action if any(button.get("action") == action for button in buttons) else STALE


def with_address_vaulted(session: Session, text: str) -> str:
    """While the address is being settled, a line that could be one is one, even if masking would not see that."""
    state = hot.state(session)
    asked = state.get("question") == "address" or "address" in (state.get("proposal") or {}).get("details", ())
    if not asked or session.handler != Session.Handler.ASSISTANT:
        return text
    address = cues.value("address_answer", text)
    if not address or not cues.has("place", address) or cues.has("chatty", address) or references.find(address):
        return text
    if any(span.kind in pii.DROPPED for span in pii.find(address)):
        return text  # A card number or a password is never kept, not even in the vault.
    return text.replace(address, references.store(session.customer, "ADDRESS", address))
