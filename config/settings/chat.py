"""Sessions, limits, the customer portal and e-mail."""

import environ
from django.core.exceptions import ImproperlyConfigured

from .environment import setting

SHOP_NAME = setting("SHOP_NAME", "Regulars", "The name that customers see.")
TASK_FOLDER = setting("TASK_FOLDER", "", "A folder of the shop's own task files.")
TRACE_CONTEXT = setting(
    "TRACE_CONTEXT", False, "Assemble a context for each turn's trace even when no model is there to read it."
)
SESSION_IDLE_MINUTES = setting("SESSION_IDLE_MINUTES", 30, "A session expires after this long without a message.")
HANDOFF_IDLE_HOURS = setting("HANDOFF_IDLE_HOURS", 72, "The same, for a session that waits for staff or is with them.")
MESSAGE_CHARACTERS = setting("MESSAGE_CHARACTERS", 4000, "The longest message.")
MESSAGES_PER_MINUTE = setting("MESSAGES_PER_MINUTE", 60, "The most messages that one customer may send in a minute.")
PHOTO_MEGABYTES = setting("PHOTO_MEGABYTES", 9, "The largest photo. Keep it below `REQUEST_BYTES`.")
PHOTOS_PER_DAY = setting("PHOTOS_PER_DAY", 30, "The most photos that one customer may send in 24 hours.")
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

EMAIL_URL = setting(
    "EMAIL_URL", "", "The mail server, such as `smtp+tls://user:password@mail.example:587`. Unset: no e-mail is sent."
)
EMAIL_FROM = setting("EMAIL_FROM", "", "The sender's address. Unset: the user in `EMAIL_URL`, if that is an address.")
EMAIL_AFTER_SECONDS = setting("EMAIL_AFTER_SECONDS", 180, "How long a reply stays unread before an e-mail tells of it.")
SHOP_CHAT_URL = setting(
    "SHOP_CHAT_URL", "", "A page of your shop that signs a customer in and opens the chat. E-mails link to it."
)
EMAIL_TIMEOUT = 20
if EMAIL_URL:
    try:
        _server = environ.Env.email_url_config(EMAIL_URL)
    except (ImproperlyConfigured, ValueError):
        _server = {}
    if not _server.get("EMAIL_HOST") or not EMAIL_URL.startswith("smtp"):
        raise ImproperlyConfigured(
            "EMAIL_URL must look like smtp+tls://user:password@host:587, with any / # or ? in the password "
            "percent-encoded. It may also start with smtp+ssl:// or, for no encryption, smtp://."
        )
    EMAIL_HOST, EMAIL_PORT = _server["EMAIL_HOST"], _server["EMAIL_PORT"]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _server["EMAIL_HOST_USER"] or "", _server["EMAIL_HOST_PASSWORD"] or ""
    EMAIL_USE_SSL = _server.get("EMAIL_USE_SSL", EMAIL_PORT == 465)  # that port never speaks STARTTLS
    EMAIL_USE_TLS = _server.get("EMAIL_USE_TLS", False) and not EMAIL_USE_SSL

DEMO = False  # only `serve --demo` turns it on
