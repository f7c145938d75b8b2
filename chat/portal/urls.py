from django.contrib import admin
from django.urls import path

from chat.portal import calls, demo, email_links, pages

urlpatterns = [
    path("", pages.portal, name="portal"),
    path("embed", pages.embed),
    path("widget.js", pages.widget),
    path("portal/guest", calls.GuestDoor.as_view()),
    path("portal/shop-sign-in", calls.ShopDoor.as_view()),
    path("portal/shop-voucher", calls.ShopVoucher.as_view()),
    path("portal/sign-in", calls.PasswordDoor.as_view()),
    path("portal/register", calls.RegistrationDoor.as_view()),
    path("portal/me", calls.Me.as_view()),
    path("email/confirm/<str:code>", email_links.confirm),
    path("email/off/<str:code>", email_links.turn_off),
    path("admin/photos/<int:photo_id>/", admin.site.admin_view(pages.photo_for_staff), name="photo"),
    path("demo/", demo.storefront),
    path("demo/jwt/<str:customer>", demo.shop_jwt),
    path("demo/inside/<str:session_id>", demo.Inside.as_view()),
]
