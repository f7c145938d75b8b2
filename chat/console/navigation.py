"""The sidebar: every registered list that this user may open, and no other."""

from dataclasses import dataclass
from typing import Any

from django.contrib.admin import AdminSite, ModelAdmin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from chat.console import inbox_queues

# Models in the order shown, each with its Material Symbols icon. One that is not named here goes under "More".
LAYOUT: dict[Any, dict[str, str]] = {
    _("Support"): {
        "sessions_app.session": "forum",
        "customers.customer": "group",
        "shop.ticket": "approval",
        "shop.order": "package_2",
        "shop.product": "sell",
    },
    _("Assistant"): {
        "memory.memorycandidate": "fact_check",
        "memory.usermemory": "psychology",
        "memory.pastvalue": "manage_history",
        "memory.memorysummary": "summarize",
        "articles.article": "article",
        "understanding.taughtphrase": "school",
        "understanding.pin": "push_pin",
        "console.cannedreply": "quickreply",
        "traces.trace": "troubleshoot",
    },
    _("Privacy"): {
        "privacy.datarequest": "assignment",
        "privacy.person": "person_search",
        "privacy.erasure": "delete_forever",
        "privacy.retentionperiod": "schedule",
        "memory.categorypolicy": "policy",
        "customers.auditevent": "history",
    },
    _("Administration"): {
        "shop.shoprules": "rule",
        "auth.user": "badge",
        "auth.group": "shield_person",
        "portal.account": "passkey",
        "customers.token": "key",
        "jobs.job": "pending_actions",
    },
}


@dataclass(frozen=True)
class Link:
    key: str
    title: str
    url: str
    icon: str
    current: bool
    count: int | None = None  # how many things wait there, for lists whose ModelAdmin has `waiting_count`


@dataclass(frozen=True)
class Section:
    title: str
    links: list[Link]


def sections(site: AdminSite, request: HttpRequest) -> list[Section]:
    allowed = {
        model._meta.label_lower: model_admin
        for model, model_admin in site._registry.items()
        if model_admin.has_module_permission(request) and model_admin.has_view_or_change_permission(request)
    }
    found = [Section("", _fixed_links(request))]
    for title, icons in LAYOUT.items():
        links = [_link(request, allowed.pop(label), icon) for label, icon in icons.items() if label in allowed]
        found.append(Section(title, links))
    found.append(Section(str(_("More")), [_link(request, model_admin, "list") for model_admin in allowed.values()]))
    return [section for section in found if section.links]


def _fixed_links(request: HttpRequest) -> list[Link]:
    home, inbox = reverse("admin:index"), reverse("admin:inbox")
    links = [Link("dashboard", str(_("Dashboard")), home, "monitoring", request.path == home)]
    if request.user.has_perm("sessions_app.view_session"):
        count = inbox_queues.needing(request.user).count()
        links.append(Link("inbox", str(_("Inbox")), inbox, "inbox", request.path == inbox, count))
        poor = reverse("admin:questions")
        links.append(Link("questions", str(_("Answers to fix")), poor, "build", request.path == poor))
    return links


def _link(request: HttpRequest, model_admin: ModelAdmin, icon: str) -> Link:
    meta = model_admin.opts
    url = reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist")
    count = model_admin.waiting_count(request) if hasattr(model_admin, "waiting_count") else None
    title = capfirst(str(meta.verbose_name_plural))
    return Link(meta.label_lower, title, url, icon, request.path.startswith(url), count)
