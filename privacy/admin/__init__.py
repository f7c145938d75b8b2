from privacy.admin import audit_log, people, records, requests

__all__ = ["audit_log", "people", "records", "requests"]
