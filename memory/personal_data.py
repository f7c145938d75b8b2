from django.db.models import Q

from customers.holdings import impersonal, personal
from memory import decay
from memory.models import (
    CategoryPolicy,
    Evidence,
    Finding,
    MemoryCandidate,
    MemoryProgress,
    MemorySummary,
    PastValue,
    StaffReply,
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
personal(Evidence, omit=("told",))
personal(Finding)
personal(StaffReply, omit=("spans",))
personal(MemoryProgress, omit=("revision", "forgotten", "read_up_to", "last_vector"))
impersonal(CategoryPolicy)
