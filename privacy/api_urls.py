from django.urls import path

from privacy import api

urlpatterns = [
    path("customers/<path:customer>/export", api.ExportView.as_view()),
    path("customers/<path:customer>/export.zip", api.ArchiveView.as_view()),
    path("customers/<path:customer>/erasure-request", api.ErasureRequestView.as_view()),
    path("customers/<path:customer>/guests", api.GuestsView.as_view()),
    path("erasures/<uuid:id>", api.ReceiptView.as_view(), name="erasure"),
    path("customers/<path:customer>", api.EraseView.as_view()),  # last, because an id may hold slashes
]
