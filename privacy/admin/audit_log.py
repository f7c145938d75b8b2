"""The audit log as an officer reads it: who did what, to whom. Names are looked up now, so erasure removes them."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from unfold.decorators import display

from chat.console import people
from chat.console.reveal import REASONS
from customers.admin import ROLE_NAMES
from customers.admin_bases import ReadOnly
from customers.models import AuditEvent, Customer, Role, Token
from privacy.audit_wording import ACTIONS, DETAILS, VALUES
from privacy.models import RetentionPeriod
from shop.models import Order

_PERIODS = dict(RetentionPeriod.Kind.choices)


def actor_in_words(actor: str, names: dict[str, str] | None = None) -> str:
    """From what `audit.describe` wrote."""
    match actor.split(":"):
        case ["staff", username]:
            return (names or {}).get(actor, username)
        case ["token", Role.CUSTOMER, *_] | ["customer"]:
            return _("The customer")
        case ["token", role, number]:
            label = (names or {}).get(f"customers.token:{number}", f"#{number}")
            return _("API token %(label)s (%(role)s)") % {"label": label, "role": Role(role).label}
        case ["visitor"]:
            return _("Somebody who was not signed in")
    return _("The system")


class ActionFilter(admin.SimpleListFilter):
    title = gettext_lazy("action")
    parameter_name = "action"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        used = AuditEvent.objects.order_by("action").values_list("action", flat=True).distinct()
        return [(action, ACTIONS.get(action, action)) for action in used]

    def queryset(self, request: HttpRequest, queryset: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        return queryset.filter(action=self.value()) if self.value() else queryset


@admin.register(AuditEvent)
class AuditEventAdmin(ReadOnly):
    list_display = fields = ["at", "who", "what", "person", "thing", "particulars"]
    list_display_links = None
    list_filter = [ActionFilter, "at"]
    search_fields = ["actor"]
    search_help_text = gettext_lazy("A member of staff, a customer, or words of the action")
    ordering = ["-pk"]
    show_full_result_count = False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        page = super().get_changelist_instance(request)
        _look_names_up(page.result_list)
        return page

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> AuditEvent | None:
        if event := super().get_object(request, object_id, from_field):
            _look_names_up([event])
        return event

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[AuditEvent], search_term: str) -> Any:
        if not (term := search_term.strip()):
            return queryset, False
        staff = User.objects.filter(Q(username__icontains=term) | Q(first_name__icontains=term))
        return queryset.filter(
            Q(action__in=[action for action, words in ACTIONS.items() if term.lower() in f"{action} {words}".lower()])
            | Q(actor__icontains=term)
            | Q(actor__in=[f"staff:{user.username}" for user in staff])
            | Q(target__in=[term, *(f"auth.user:{user.pk}" for user in staff)])
            | Q(customer_number__in=people.find(term).values("pk"))
        ), False

    @display(description=gettext_lazy("by"), ordering="actor")
    def who(self, event: Any) -> str:
        return actor_in_words(event.actor, event.names)

    @display(description=gettext_lazy("action"), ordering="action")
    def what(self, event: AuditEvent) -> str:
        return str(ACTIONS.get(event.action, event.action))

    @display(description=gettext_lazy("customer"), ordering="customer_number")
    def person(self, event: Any) -> str:
        if (number := event.customer_number) is None:
            return ""
        if name := event.names.get(f"customers.customer:{number}"):
            address = reverse("admin:privacy_person_change", args=[number])
            return format_html('<a class="rg-link" href="{}">{}</a>', address, name)
        return _("Number %(number)d, no longer on file") % {"number": number}

    @display(description=gettext_lazy("object"))
    def thing(self, event: Any) -> str:
        if (model := _model_of(event)) is None:
            return ""
        name = event.names.get(event.target) or f"#{event.target.partition(':')[2][:8]}"
        return name if model is User else f"{capfirst(model._meta.verbose_name)} {name}"

    @display(description=gettext_lazy("details"))
    def particulars(self, event: AuditEvent) -> str:
        """A detail that is named like a field of the object is worded as that field is."""
        model = _model_of(event)
        fields = {field.name: field for field in model._meta.fields} if model else {}
        said = []
        for key, value in sorted(event.details.items()):
            field = fields.get(key)
            label = DETAILS.get(key) or (field.verbose_name if field else _PERIODS.get(key, key))
            choices = dict(field.flatchoices) if field and field.choices else {}
            if value != []:
                said.append(f"{label}: {_value(value, {**_PERIODS, **ROLE_NAMES, **REASONS, **VALUES, **choices})}")
        return "; ".join(said)


def _value(value: Any, words: dict[Any, Any]) -> str:
    if isinstance(value, list):
        return ", ".join(_value(each, words) for each in value)
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return str(words.get(value, value)) if isinstance(value, str) else "—" if value is None else str(value)


def _model_of(event: AuditEvent) -> type[Model] | None:
    label = event.target.partition(":")[0]
    return next((model for model in apps.get_models() if model._meta.label_lower == label), None)


def _look_names_up(events: Iterable[Any]) -> None:
    """Four queries for a page."""
    events = list(events)

    def targets(label: str) -> set[str]:
        return {event.target.partition(":")[2] for event in events if event.target.startswith(f"{label}:")}

    def actors(kind: str) -> set[str]:
        return {event.actor.rpartition(":")[2] for event in events if event.actor.startswith(f"{kind}:")}

    names: dict[str, str] = {}
    for user in User.objects.filter(Q(pk__in=targets("auth.user")) | Q(username__in=actors("staff"))):
        name = f"{user.get_full_name()} ({user.username})" if user.get_full_name() else user.username
        names |= {f"auth.user:{user.pk}": name, f"staff:{user.username}": name}
    for token in Token.objects.filter(pk__in=targets("customers.token") | actors("token")):
        names[f"customers.token:{token.pk}"] = f"#{token.pk} {token.label}".strip()
    for pk, number in Order.objects.filter(pk__in=targets("shop.order"), anonymised=False).values_list("pk", "number"):
        names[f"shop.order:{pk}"] = f"#{number}"
    for customer in Customer.objects.filter(pk__in={event.customer_number for event in events}, erasing_since=None):
        names[f"customers.customer:{customer.pk}"] = f"{customer.external_id} {customer.name}".strip()
    for event in events:
        event.names = names
