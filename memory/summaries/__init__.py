"""Migration from a chat to long-term memory."""

from memory.summaries.writing import drop_lines, merge, restate_all, summarise

__all__ = ["drop_lines", "merge", "restate_all", "summarise"]
