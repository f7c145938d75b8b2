from django.urls import path

from shop import api

urlpatterns = [
    path("orders", api.OrdersView.as_view()),
    path("orders/<path:id>", api.OrderView.as_view()),
    path("tickets", api.TicketsView.as_view()),
]
