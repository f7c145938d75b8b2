from django.db.models import Q

from customers.holdings import impersonal, personal, process_cache
from memory import decay, learning
from memory.models import (
    CategoryPolicy,
    Evidence,
    MemoryCandidate,
    MemoryProgress,
    MemorySummary,
    PastValue,
    UserMemory,
)

personal(
    UserMemory,
    omit=("text", "vector_model", "last_session"),
    expires=("memories", "last_used_at"),
    expirable=Q(pinned=False),
    expire=decay.remove_overdue,
)
personal(
    MemorySummary, omit=("vector_model", "stretch"), expires=("memories", "created_at"), expire=decay.remove_overdue
)
personal(PastValue, expires=("memories", "created_at"))
personal(MemoryCandidate, expires=("memories", "created_at"))
personal(Evidence)
personal(MemoryProgress, omit=("revision", "forgotten"))
impersonal(CategoryPolicy)
process_cache(learning.may_state.cache_clear)
