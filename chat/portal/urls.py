from django.contrib import admin
from django.urls import path

from chat.portal import demo, email_links, me, pages, sign_in_views

urlpatterns = [
    path("", pages.portal, name="portal"),
    path("embed", pages.embed),
    path("widget.js", pages.widget),
    path("portal/guest", sign_in_views.GuestSignIn.as_view()),
    path("portal/shop-sign-in", sign_in_views.ShopSignIn.as_view()),
    path("portal/shop-voucher", sign_in_views.ShopVoucher.as_view()),
    path("portal/sign-in", sign_in_views.PasswordSignIn.as_view()),
    path("portal/register", sign_in_views.Registration.as_view()),
    path("portal/forgot", sign_in_views.ForgottenPassword.as_view()),
    path("portal/reset", sign_in_views.PasswordReset.as_view()),
    path("portal/me", me.Me.as_view()),
    path("email/confirm/<str:code>", email_links.confirm),
    path("email/off/<str:code>", email_links.turn_off),
    path("admin/photos/<int:photo_id>/", admin.site.admin_view(pages.photo_for_staff), name="photo"),
    path("demo/", demo.storefront),
    path("demo/jwt/<str:customer>", demo.shop_jwt),
    path("demo/inside/<str:session_id>", demo.Inside.as_view()),
]
