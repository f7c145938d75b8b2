from customers.holdings import impersonal, personal
from jobs.models import Job
from privacy.models import DataRequest, Erasure, ExportLink, HeldRecord, RetentionPeriod

# The register outlives an erasure, to show that the request was answered in time.
personal(
    DataRequest,
    anonymise={"customer": None, "customer_erased": True, "note": "", "refusal_reason": ""},
    expires=("requests", "closed_at"),
    expire=lambda overdue: overdue.delete(),
)
personal(ExportLink, omit=("digest",))
personal(HeldRecord)
impersonal(Erasure, RetentionPeriod)

# Declared here because `jobs` lies below `customers`.
personal(Job, via="customer_id", omit=("request", "runner", "leased_until", "sent_at"))
