"""What is not used fades; what has expired goes; and no customer's memory grows without bound."""

from memory.decay.half_life import strength
from memory.decay.pruning import Plan, end_wishes, plan, remove_overdue, run

__all__ = ["Plan", "end_wishes", "plan", "remove_overdue", "run", "strength"]
