from memory.admin import memories, records, review_queue

__all__ = ["memories", "records", "review_queue"]
