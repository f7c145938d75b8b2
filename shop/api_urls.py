from django.urls import path

from shop.api import orders, products, tickets

urlpatterns = [
    path("orders", orders.OrdersView.as_view()),
    path("orders/<path:id>", orders.OrderView.as_view()),
    path("products", products.ProductsView.as_view()),
    path("tickets", tickets.TicketsView.as_view()),
    path("tickets/<int:id>/decision", tickets.DecisionView.as_view()),
]
