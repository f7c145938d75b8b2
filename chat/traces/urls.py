from django.urls import path

from chat.traces.metrics import metrics

urlpatterns = [path("metrics", metrics)]
