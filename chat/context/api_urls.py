from django.urls import path

from chat.context.api import ContextView

urlpatterns = [path("customers/<path:customer>/context", ContextView.as_view())]
