from customers.holdings import personal, process_cache
from language import embeddings
from memory.recall import snapshots
from memory.recall.models import IndexStatus, MessageVector

personal(MessageVector)
personal(IndexStatus)
process_cache(snapshots.forget_all)
process_cache(embeddings.forget_cached)
