from privacy.admin import people, records, requests

__all__ = ["people", "records", "requests"]
