from django.urls import path

from sessions_app.api import HistoryView

urlpatterns = [path("customers/<path:customer>/history", HistoryView.as_view())]
