from chat.understanding import pins, taught
from chat.understanding.models import Pin, TaughtPhrase
from customers.holdings import personal, process_cache

personal(TaughtPhrase, via="message__customer", omit=("taught_by",))
personal(Pin, via="message__customer", omit=("taught_by",))
process_cache(taught.forget_cached)
process_cache(pins.forget_cached)
