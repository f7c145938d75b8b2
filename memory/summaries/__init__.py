"""Migration from a chat to long-term memory: a summary in four parts, each line tied to its source message."""

from memory.summaries.writing import drop_lines, merge, restate_all, summarise, turns_behind

__all__ = ["drop_lines", "merge", "restate_all", "summarise", "turns_behind"]
