from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from config.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/schema", SpectacularJSONAPIView.as_view()),
    path("api/v1/", include("customers.api_urls")),
    path("api/v1/", include("shop.api_urls")),
    path("api/v1/", include("shop.articles.api_urls")),
    path("api/v1/", include("sessions_app.api_urls")),
    path("api/v1/", include("memory.api_urls")),
    path("api/v1/", include("memory.recall.api_urls")),
    path("api/v1/", include("chat.api_urls")),
    path("api/v1/", include("chat.context.api_urls")),
    path("api/v1/", include("chat.portal.api_urls")),
    path("api/v1/", include("privacy.api_urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include("shop.urls")),
    path("", include("chat.portal.urls")),
    path("", include("chat.traces.urls")),
    path("", include("privacy.urls")),
    path("admin/", admin.site.urls),
]
