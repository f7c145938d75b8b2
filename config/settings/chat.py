"""Sessions, limits and the customer portal."""

from .environment import setting

SHOP_NAME = setting("SHOP_NAME", "Regulars", "The name that customers see.")
SESSION_IDLE_MINUTES = setting("SESSION_IDLE_MINUTES", 30, "A session expires after this long without a message.")
HANDOFF_IDLE_HOURS = setting("HANDOFF_IDLE_HOURS", 72, "The same, for a session that waits for staff or is with them.")
MESSAGE_CHARACTERS = setting("MESSAGE_CHARACTERS", 4000, "The longest message.")
MESSAGES_PER_MINUTE = setting("MESSAGES_PER_MINUTE", 60, "The most messages that one customer may send in a minute.")
CUSTOMER_TOKEN_HOURS = setting("CUSTOMER_TOKEN_HOURS", 12, "How long a customer stays signed in.")

SHOP_JWT_SECRET = setting(
    "SHOP_JWT_SECRET", "", "At least 32 characters, shared with the shop, which signs customers in with it."
)
WIDGET_ORIGINS: list[str] = setting(
    "WIDGET_ORIGINS", [], "Sites that may show the widget, such as `https://shop.example`."
)
PORTAL_GUESTS = setting("PORTAL_GUESTS", True, "Visitors may chat without signing in.")
PORTAL_ACCOUNTS = setting(
    "PORTAL_ACCOUNTS", True, "Customers may have a password here. Turn it off if the shop signs them in."
)

DEMO = False  # only `serve --demo` turns it on
