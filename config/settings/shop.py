from .environment import setting

IMPORT_MAX_BYTES = setting("IMPORT_MAX_BYTES", 200_000_000, "The largest order file that is read, in bytes.")
IMPORT_MAX_ROWS = setting("IMPORT_MAX_ROWS", 1_000_000, "The most rows in one order file.")
IMPORT_MAX_UNPACKED_BYTES = setting(
    "IMPORT_MAX_UNPACKED_BYTES", 500_000_000, "The most that an XLSX order file may unpack to, in bytes."
)

SHOP_BACKEND = setting("SHOP_BACKEND", "", "Dotted path of your own subclass of shop.backends.Backend.")
WOOCOMMERCE_URL = setting("WOOCOMMERCE_URL", "", "The WordPress site's address; setting it connects WooCommerce.")
WOOCOMMERCE_KEY = setting("WOOCOMMERCE_KEY", "", "The consumer key of a WooCommerce read/write API key.")
WOOCOMMERCE_SECRET = setting("WOOCOMMERCE_SECRET", "", "That key's consumer secret.")
WOOCOMMERCE_WEBHOOK_SECRET = setting(
    "WOOCOMMERCE_WEBHOOK_SECRET", "", "The secret that WooCommerce signs its webhooks with."
)
WOOCOMMERCE_STATUSES = setting(
    "WOOCOMMERCE_STATUSES", "", "What your custom order statuses mean, such as packed=pending,at-locker=shipped."
)
WOOCOMMERCE_API_REFUND = setting(
    "WOOCOMMERCE_API_REFUND", False, "Have the payment gateway repay an approved refund, instead of only recording it."
)

WEBHOOK_URL = setting("WEBHOOK_URL", "", "Where to post events such as a new ticket.")
WEBHOOK_SECRET = setting("WEBHOOK_SECRET", "", "The secret that those events are signed with.")
