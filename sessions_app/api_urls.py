from django.urls import path

from sessions_app.api import HistoryView

urlpatterns = [path("customers/<str:customer>/history", HistoryView.as_view())]
