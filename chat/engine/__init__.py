"""State and commands in; the new state and things to say out. It calls the shop and memory, and knows no language."""

from chat.engine.earlier_visits import greet, with_carried_over
from chat.engine.running import overhear, run
from chat.engine.step import Step

__all__ = ["Step", "greet", "overhear", "run", "with_carried_over"]
