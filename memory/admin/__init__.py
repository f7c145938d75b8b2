from memory.admin import memories, queue, records

__all__ = ["memories", "queue", "records"]
