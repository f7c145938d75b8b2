"""How a budget is shared out."""

from django.conf import settings

from language import llm

SMALLEST_BUDGET = 2048
CORE_SHARE = 0.25
VERBATIM_TURNS = 20

# The background zone's shares in each phase of a task, in per cent. What a block does not need goes to the others.
BLOCKS = ("tool_results", "requests", "history", "memories", "articles", "summaries", "notes")
SHARES = {
    "opening": (10, 0, 20, 35, 15, 15, 5),
    "collecting": (10, 15, 25, 30, 10, 5, 5),
    "acting": (50, 0, 20, 10, 10, 5, 5),
    "confirming": (35, 0, 40, 10, 5, 5, 5),
    "closing": (15, 0, 35, 15, 5, 20, 10),
}


def reserve_for(budget: int) -> int:
    """The tokens left free for the reply."""
    return (
        min(llm.reply_limit(), budget // 2)
        if budget >= settings.CONTEXT_TOKENS or settings.LLM_REPLY_TOKENS
        else budget // 8
    )


def held_back(phase: str, room: int, needs: dict[str, int]) -> dict[str, int]:
    """What each block may count on, whatever the blocks before it take: its share, or its need if that is less."""
    return {block: min(needs[block], room * share // 100) for block, share in zip(BLOCKS, SHARES[phase], strict=True)}
