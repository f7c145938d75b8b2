from django.urls import path

from shop import views

urlpatterns = [path("webhooks/woocommerce", views.woocommerce_webhook)]
