from django.urls import path

from customers.views import CustomerTokenView

urlpatterns = [path("customers/<str:customer>/token", CustomerTokenView.as_view())]
