from django.urls import path

from privacy import api

urlpatterns = [
    path("customers/<str:customer>", api.EraseView.as_view()),
    path("customers/<str:customer>/export", api.ExportView.as_view()),
    path("customers/<str:customer>/export.zip", api.ArchiveView.as_view()),
    path("customers/<str:customer>/erasure-request", api.ErasureRequestView.as_view()),
    path("erasures/<uuid:id>", api.ReceiptView.as_view(), name="erasure"),
]
