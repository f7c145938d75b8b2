"""The reply that ends a turn, whichever planner chose its words."""

from chat.planning import Reply, Turn


def reply(turn: Turn, text: str = "") -> Reply:
    """`text` follows what code has already said, with the cards, buttons and sources that the tools left."""
    desk = turn.desk
    return Reply(
        text=(desk.voice.join([*desk.sentences, text]) if desk.sentences else text).strip(),
        sources=tuple(desk.sources),
        cards=tuple(desk.cards.values()),
        buttons=tuple(desk.buttons),
        memory_ids=tuple(desk.memory_ids),
        remembered=desk.remembered or bool(desk.memory_ids),
        unanswered=desk.unanswered,
    )
