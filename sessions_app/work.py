from contextlib import suppress

from customers.identity import CustomerGone
from jobs.queue import periodic
from sessions_app import lifecycle


@periodic(30)
def expire_idle_sessions() -> None:
    for session in lifecycle.idle()[:1000]:
        with suppress(CustomerGone):
            lifecycle.expire_if_idle(session)
