"""How a budget is shared out."""

SMALLEST_BUDGET = 2048
CORE_SHARE = 0.25
VERBATIM_TURNS = 20

# The background zone's shares in each phase of a task. What a block does not need goes to the others.
SHARES: dict[str, dict[str, float]] = {
    "opening": {"tool_results": 0.10, "history": 0.20, "summaries": 0.15, "notes": 0.05, "memories": 0.35, "articles": 0.15},
    "collecting": {"tool_results": 0.10, "requests": 0.15, "history": 0.25, "summaries": 0.05, "notes": 0.05, "memories": 0.30, "articles": 0.10},
    "acting": {"tool_results": 0.50, "history": 0.20, "summaries": 0.05, "notes": 0.05, "memories": 0.10, "articles": 0.10},
    "confirming": {"tool_results": 0.35, "history": 0.40, "summaries": 0.05, "notes": 0.05, "memories": 0.10, "articles": 0.05},
    "closing": {"tool_results": 0.15, "history": 0.35, "summaries": 0.20, "notes": 0.10, "memories": 0.15, "articles": 0.05},
}  # fmt: skip


def reserve_for(budget: int) -> int:
    """The tokens left free for the reply."""
    return min(budget // 8, 2048)


def held_back(phase: str, room: int, needs: dict[str, int]) -> dict[str, int]:
    """What each block may count on, whatever the blocks before it take: its share, or its need if that is less."""
    shares = SHARES.get(phase, SHARES["opening"])
    return {block: min(need, int(room * shares.get(block, 0))) for block, need in needs.items()}
