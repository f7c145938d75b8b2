"""The filters on the list of chats, through which each figure on the dashboard opens its own."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chat.console import figures
from chat.console.figures import Period
from chat.console.models import Outcome
from sessions_app.models import Session


class ByOutcome(admin.SimpleListFilter):
    title, parameter_name = _("outcome"), "ended"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [("any", _("Any outcome")), *Outcome.Kind.choices]

    def queryset(self, request: HttpRequest, chats: QuerySet[Session]) -> QuerySet[Session]:
        if self.value() == "any":
            return chats.filter(outcome__isnull=False)
        return chats.filter(outcome__kind=self.value()) if self.value() else chats


class ByPeriod(admin.SimpleListFilter):
    title, parameter_name = _("started"), "days"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(days, gettext("The last %(days)s days") % {"days": days}) for days in figures.LENGTHS]

    def queryset(self, request: HttpRequest, chats: QuerySet[Session]) -> QuerySet[Session]:
        if not self.value() or request.GET.get(ByPromise.parameter_name):  # a promise counts on the day it was kept
            return chats
        period = Period.chosen(self.value())
        if request.GET.get(ByOutcome.parameter_name) or request.GET.get(ByMark.parameter_name):
            return chats.filter(outcome__day__gte=period.days[0])  # as the dashboard counts, and by its index
        return chats.filter(created_at__gte=period.start)


class ByMark(admin.SimpleListFilter):
    title, parameter_name = _("what happened"), "mark"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [("came_back", _("Came back about the same order")), ("spared", _("Questions spared by a memory"))]

    def queryset(self, request: HttpRequest, chats: QuerySet[Session]) -> QuerySet[Session]:
        conditions = {"came_back": Q(outcome__came_back=True), "spared": Q(outcome__spared__gt=0)}
        return chats.filter(conditions.get(self.value() or "", Q()))


class ByRating(admin.SimpleListFilter):
    """Django's own filter would read every chat to learn these five values."""

    title, parameter_name = _("rating"), "rating"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [(stars, f"{stars} ★") for stars in "54321"]

    def queryset(self, request: HttpRequest, chats: QuerySet[Session]) -> QuerySet[Session]:
        return chats.filter(rating=self.value()) if self.value() in dict(self.lookup_choices) else chats


class ByPromise(admin.SimpleListFilter):
    title, parameter_name = _("promise"), "promise"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return [("kept", _("Promises kept")), ("late", _("Promises kept late")), ("overdue", _("Overdue promises"))]

    def queryset(self, request: HttpRequest, chats: QuerySet[Session]) -> QuerySet[Session]:
        if not (standing := self.value()):
            return chats
        days = request.GET.get(ByPeriod.parameter_name)
        return chats.filter(
            pk__in=figures.promises(standing, Period.chosen(days) if days else None).values("session_id")
        )
