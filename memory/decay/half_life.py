"""How strong a memory still is."""

from datetime import datetime

from memory.models import MemorySummary, UserMemory

HALF_LIFE_DAYS = {"fact": 365, "preference": 180, "constraint": 730, "summary": 90}
IMPORTANT = 0.8
FLOOR_IF_IMPORTANT = 0.5


def strength(row: UserMemory | MemorySummary, now: datetime) -> float:
    """From 1 when just used, halving with each half-life. An important memory never falls below a half."""
    if isinstance(row, UserMemory) and row.pinned:
        return 1.0
    days = max((now - row.last_used_at).total_seconds(), 0) / 86400
    left = 0.5 ** (days / HALF_LIFE_DAYS[row.kind if isinstance(row, UserMemory) else "summary"])
    return max(left, FLOOR_IF_IMPORTANT) if row.importance >= IMPORTANT else left
