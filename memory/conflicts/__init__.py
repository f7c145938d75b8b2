"""What a new statement does to what is already remembered, and the review of those that must wait."""

from memory.conflicts.findings import are_due, check, unconsidered
from memory.conflicts.resolution import consider

__all__ = ["are_due", "check", "consider", "unconsidered"]
