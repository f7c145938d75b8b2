"""Django itself: apps, requests, languages, security and logs."""

from urllib.parse import urlsplit

from .environment import setting, stored_secret
from .stack import BASE_DIR, DATA_DIR

DEBUG = False
SECRET_KEY = setting("SECRET_KEY", "", "Signs staff sessions. Unset: generated into `DATA_DIR/keys`.") or stored_secret(
    DATA_DIR / "keys" / "secret.key"
)
PUBLIC_URL = setting(
    "PUBLIC_URL", "", "The address behind your reverse proxy. With `https://`, cookies are secure and HSTS is on."
).rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *filter(None, [urlsplit(PUBLIC_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
TRUSTED_PROXIES = setting(
    "TRUSTED_PROXIES", ["127.0.0.1"], "Addresses or networks whose `X-Forwarded-For` is believed."
)
WEB_THREADS = setting("WEB_THREADS", 200, "Requests that one web process handles at a time, streams not counted.")
DATA_UPLOAD_MAX_MEMORY_SIZE = setting("REQUEST_BYTES", 10 * 1024 * 1024, "The largest request.")
REQUEST_SILENCE_SECONDS = setting("REQUEST_SILENCE_SECONDS", 20.0, "How long a request's body may stall.")

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "chat.console.admin_app.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "rest_framework",
    "drf_spectacular",
    "jobs",
    "customers",
    "customers.vault",
    "shop",
    "shop.articles",
    "sessions_app",
    "memory",
    "memory.recall",
    "chat",
    "chat.understanding",
    "chat.context",
    "chat.traces",
    "chat.portal",
    "chat.console",
    "privacy",
    "config",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "config.middleware.refuse_unusable_requests",
    "config.middleware.content_security_policy",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "config.middleware.straight_to_the_api",
    "config.middleware.DatabaseOutage",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the apps, so there is no collectstatic step

USE_TZ = True
TIME_ZONE = setting("TIME_ZONE", "UTC", "The shop's time zone, for dates in chats, imports and the admin.")
CELERY_TIMEZONE = TIME_ZONE
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [BASE_DIR / "config" / "locale"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["customers.api_tokens.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": [],  # see customers.api.RoleView
    "DEFAULT_PARSER_CLASSES": ["customers.json_input.StorableJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "customers.api.explain_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Regulars",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["config.schema.add_shared_errors"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {"()": "config.logs.DiscreetFormatter", "fmt": "%(asctime)s %(levelname)s %(name)s %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "axes": {"level": "ERROR"},  # its warnings hold sign-in names and addresses
    },
}
