from chat.traces.models import Trace
from customers.holdings import personal

personal(Trace, via="session__customer", expires=("traces", "created_at"))
