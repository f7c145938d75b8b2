"""The staff console: its look, and how staff sign in."""

from datetime import timedelta

from .chat import SHOP_NAME
from .environment import setting

STAFF_HOURS = setting(
    "STAFF_HOURS", "", "When staff answer, such as `9:00-18:00`. Customers are told it when nobody is on duty."
)
STAFF_TOTP_REQUIRED = setting(
    "STAFF_TOTP_REQUIRED", False, "Staff must set up an authenticator app before they can use the console."
)
OTP_TOTP_ISSUER = SHOP_NAME.replace(":", " ")

AXES_FAILURE_LIMIT = setting(
    "SIGN_IN_ATTEMPTS", 5, "Failed staff sign-ins, for one name from one address, before a pause."
)
AXES_COOLOFF_TIME = timedelta(minutes=setting("SIGN_IN_PAUSE_MINUTES", 15, "How long that pause lasts."))
# With the name alone a stranger could lock staff out; with the address alone one typist could lock out an office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_ADMIN = False
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "code"]
AXES_LOCKOUT_CALLABLE = "chat.console.sign_in.paused"
LOGIN_URL = LOGOUT_REDIRECT_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

FORMAT_MODULE_PATH = "chat.console.formats"

_TEAL = ("f0fdfa", "ccfbf1", "99f6e4", "5eead4", "2dd4bf", "14b8a6", "0f766e", "115e59", "134e4a", "0b3b38", "042f2e")
_WEIGHTS = ("50", "100", "200", "300", "400", "500", "600", "700", "800", "900", "950")

UNFOLD = {
    "SITE_TITLE": SHOP_NAME,
    "SITE_HEADER": SHOP_NAME,
    "SHOW_VIEW_ON_SITE": False,
    "BORDER_RADIUS": "8px",
    "COLORS": {
        "primary": {weight: f"#{colour}" for weight, colour in zip(_WEIGHTS, _TEAL, strict=True)},
        "font": {"subtle-light": "#5b6472", "default-light": "var(--color-base-700)"},
    },
    "STYLES": ["/static/console/kit.css", "/static/console/frame.css"],
    "SCRIPTS": ["/static/console/theme-repairs.js"],
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/console/icon.svg"}],
}
