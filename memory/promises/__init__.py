"""What staff undertook. It is the shop's own word, so it is recalled even with the customer's memory off."""

from memory.promises.classifier import trained as warm_up
from memory.promises.reading import Undertaking, undertaking
from memory.promises.recalling import Promise, of, read_new

__all__ = ["Promise", "Undertaking", "of", "read_new", "undertaking", "warm_up"]
