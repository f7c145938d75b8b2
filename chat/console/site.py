"""The admin site: who gets in, what frames every page, and the pages that belong to no model."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.views import LogoutView
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from unfold.sites import UnfoldAdminSite

from chat.console import authenticator, dashboard, duty, inbox, navigation, pages, polling, reveal, sign_in, unanswered


class ConsoleSite(UnfoldAdminSite):
    index_title = _("Dashboard")
    login_form = sign_in.SignInForm
    login_template = "console/sign_in.html"

    def has_permission(self, request: HttpRequest) -> bool:
        return super().has_permission(request) and (not settings.STAFF_TOTP_REQUIRED or authenticator.used(request))

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if authenticator.must_enrol(request):
            return redirect("admin:authenticator")
        return super().login(request, extra_context)

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return sign_in.audited_password_change(request, super().password_change(request, extra_context))

    def admin_view(self, view: Callable[..., HttpResponse], cacheable: bool = False) -> Callable[..., HttpResponse]:
        """A refusal or a missing page is shown inside the console, with its menu."""

        @wraps(view)
        def framed(request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
            try:
                return view(request, *args, **options)
            except PermissionDenied:
                return pages.render(request, "dead_end", {"title": _("Not allowed"), "refused": True}, status=403)
            except Http404:
                return pages.render(request, "dead_end", {"title": _("Page not found")}, status=404)

        return super().admin_view(framed, cacheable)

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return dashboard.page(request)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        if context["has_permission"]:
            context["sections"] = navigation.sections(self, request)
            context["presence"] = duty.check_in(request.user)
        return context

    def get_urls(self) -> list[Any]:
        from chat.console import fix_page, search  # they import ModelAdmins, which need this site to exist

        own = [
            path("search/", self.admin_view(search.page), name="find"),
            path("fix/<int:message_id>/", self.admin_view(fix_page.page), name="fix"),
            path("questions/", self.admin_view(unanswered.page), name="questions"),
            path("inbox/", self.admin_view(inbox.page), name="inbox"),
            path("pulse/", self.admin_view(polling.beat), name="pulse"),
            path("duty/", self.admin_view(polling.set_duty), name="duty"),
            path("reveal/<int:customer_id>/", self.admin_view(reveal.reveal), name="reveal"),
            path("questions/<int:reply_id>/dismiss/", self.admin_view(unanswered.dismiss), name="dismiss_question"),
            path("authenticator/", authenticator.page, name="authenticator"),
            path("authenticator/leave/", LogoutView.as_view(), name="leave"),
        ]
        # The theme's search keeps Python objects in the cache, which holds only JSON.
        return own + [url for url in super().get_urls() if getattr(url, "name", "") != "search"]
