from chat.understanding import taught
from chat.understanding.models import TaughtPhrase
from customers.holdings import personal, process_cache

personal(TaughtPhrase, via="message__customer", omit=("taught_by",))
process_cache(taught.forget_cached)
