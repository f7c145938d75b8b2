"""What a message does to the dialogue. Consent is decided here by rule, never by the classifier."""

import re
from typing import Literal, cast

from chat.understanding import cues, products

Act = Literal["affirm", "deny", "hesitate", "correct", "drop", "resume", "why", "repeat", "restart"]

LONGEST_REPLY = 120
# Any other mark, such as "?", "..." or a doubtful face, means that the consent is not plain.
NEUTRAL_MARKS = re.compile(r"[\s,.!;~。、\-–—😊🙂🙏😀😃😄😁☺🥰❤🙌🌹\ufe0f\U0001f3fb-\U0001f3ff]*")


def act_of(text: str, *, task: str | None, confirming: bool) -> Act | None:
    """The act that the words of a plain text show, if any."""
    if confirming and cues.has("consent.ambiguous", text):
        return "hesitate" if task == "cancel_order" else "drop"
    if consents(text, task if confirming else None):
        return "affirm"
    for act, pattern in cues.table("acts").items():
        if pattern.search(text):
            return cast(Act, act)
    return "deny" if _refuses(text) else None


def consents(text: str, task: str | None, *, outright: bool = False) -> bool:
    """With `outright`, an echo of the task is not enough: there must be a word of agreement."""
    if len(text) > LONGEST_REPLY or cues.has("consent.doubt", text):
        return False
    text = cues.cue("consent.aside").sub(" ", text)
    general, echoes = products.blank_out(text), 0
    names_product = general != text
    if echo := cues.table("echo").get(task or ""):
        text, echoes = echo.subn(" ", general)
    text, agreements = cues.cue("consent.yes").subn(" ", text)
    # "Cancel the lamp" may be a new request; "yes, cancel the lamp" is not.
    return bool(agreements or (echoes and not (names_product or outright))) and _says_no_more(text)


def _refuses(text: str) -> bool:
    rest, refusals = cues.cue("consent.no").subn(" ", text[:LONGEST_REPLY])
    return bool(refusals) and _says_no_more(rest.replace("..", ""))


def _says_no_more(text: str) -> bool:
    return NEUTRAL_MARKS.fullmatch(cues.cue("consent.polite").sub(" ", text)) is not None
