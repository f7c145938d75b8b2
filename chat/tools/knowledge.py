"""Tools that answer from the shop's articles and from what is remembered about the customer."""

from chat.dialogue import cues, progress, remembering
from chat.dialogue.desk import Desk
from chat.planning import Source, ToolResult
from shop.articles.search import search

# Where no article answers, the shop's rules may.
RULES = ("rule_refund_time", "rule_returns", "rule_address")
LONGEST_TOPIC = 200


def search_articles(desk: Desk, query: str) -> ToolResult:
    """Search the shop's help pages for policy, product or coupon questions."""
    voice = desk.voice
    if hits := search(query, language=desk.turn.language):
        desk.sources.append(Source(hits[0].article_id, hits[0].title))
        desk.state = progress.answered(desk.state, "policy")
        desk.update(topic=query[-LONGEST_TOPIC:])
        data = {"articles": [{"id": h.article_id, "title": h.title, "text": h.text, "score": h.score} for h in hits]}
        return ToolResult("ok", voice.say("article", answer=hits[0].answer, title=hits[0].title), data)
    if rule := next((name for name in RULES if cues.has(name, query if desk.task else desk.text)), None):
        desk.state = progress.answered(desk.state, "policy")
        desk.update(topic=query[-LONGEST_TOPIC:])
        return ToolResult("ok", voice.say(rule, days=desk.window_days), {"window_days": desk.window_days})
    desk.unanswered = True
    return ToolResult("empty", voice.say("no_article"))


def consult_memory(desk: Desk) -> ToolResult:
    """What memory holds on, or made of, the customer's latest message, earlier chats included."""
    kind = desk.memory.kind if desk.memory else "nothing"
    desk.state = progress.answered(desk.state, "memory")
    found = kind not in ("nothing", "unknown")
    return ToolResult(
        "ok" if found else "empty", remembering.answer(desk), {"kind": kind}, final=kind in remembering.QUESTIONS
    )
