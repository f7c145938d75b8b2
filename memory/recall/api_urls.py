from django.urls import path

from memory.recall.api import RecallView

urlpatterns = [path("customers/<path:customer>/recall", RecallView.as_view())]
