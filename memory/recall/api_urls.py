from django.urls import path

from memory.recall.api import RecallView

urlpatterns = [path("customers/<str:customer>/recall", RecallView.as_view())]
