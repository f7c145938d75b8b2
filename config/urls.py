from importlib.util import find_spec

from django.apps import apps
from django.contrib import admin
from django.urls import URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

from config.health import healthz

OUR_PACKAGES = ("customers", "shop", "sessions_app", "memory", "chat", "privacy")


def _from_each_app(module: str) -> list[URLResolver]:
    names = [f"{app.name}.{module}" for app in apps.get_app_configs() if app.name.startswith(OUR_PACKAGES)]
    return [path("", include(name)) for name in names if find_spec(name)]


urlpatterns = [
    path("healthz", healthz),
    path("api/v1/schema", SpectacularJSONAPIView.as_view()),
    path("api/v1/", include(_from_each_app("api_urls"))),
    path("i18n/", include("django.conf.urls.i18n")),
    *_from_each_app("urls"),
    path("admin/", admin.site.urls),
]
