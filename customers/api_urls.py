from django.urls import path

from customers.views import CustomerTokenView

urlpatterns = [path("customers/<path:customer>/token", CustomerTokenView.as_view())]
