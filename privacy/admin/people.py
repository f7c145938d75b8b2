"""Find a person, see what is held, and export, hold or erase it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.console import people
from customers import shown_once
from customers.admin_bases import ReadOnly
from customers.identity import CustomerGone
from customers.models import Customer
from privacy import erasure, holds, inventory, linked_guests, register
from privacy.admin.forms import EraseForm, HoldForm, IdentityForm
from privacy.export import links
from privacy.models import DataRequest, Erasure, Person
from shop import contacts, identities

Step = Callable[[HttpRequest, Person], HttpResponse]


@admin.register(Person)
class PersonAdmin(ReadOnly):
    list_display = ["external_id", "name", "is_guest", "created_at", "legal_hold"]
    list_filter = ["is_guest", ("legal_hold", admin.EmptyFieldListFilter)]
    ordering = ["-pk"]
    search_fields = ["external_id"]
    search_help_text = gettext_lazy("Part of a name or id, order number, e-mail, phone or its last digits")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Person], search_term: str
    ) -> tuple[QuerySet[Person], bool]:
        if not search_term.strip():
            return queryset, False
        if orders := contacts.orders_matching(search_term).filter(customer=None, anonymised=False)[:20]:
            wording = _("These orders match but belong to no customer account. Anonymise them under Orders: %(orders)s")
            messages.info(request, wording % {"orders": ", ".join(map(str, orders))})
        return queryset.filter(pk__in=people.find(search_term)), False

    def get_urls(self) -> list[URLPattern]:
        steps = {"export": self.export, "erase": self.erase, "hold": self.hold}
        return [
            *(
                path(
                    f"<int:pk>/{name}/",
                    self.admin_site.admin_view(partial(self.guard, step, f"privacy.{name}_person")),
                    name=f"privacy_person_{name}",
                )
                for name, step in steps.items()
            ),
            *super().get_urls(),
        ]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        if not object_id.isdecimal():
            raise Http404
        return self.guard(self.overview, "privacy.view_person", request, int(object_id))

    def guard(self, step: Step, permission: str, request: HttpRequest, pk: int) -> HttpResponse:
        """Checks the permission, and leads to the receipt once the person is being erased."""
        if not request.user.has_perm(permission):
            raise PermissionDenied
        person = Person.objects.filter(pk=pk, erasing_since=None).first()
        with suppress(CustomerGone):
            if person:
                return step(request, person)
        return redirect("admin:privacy_erasure_change", get_object_or_404(Erasure, customer_number=pk).pk)

    def overview(self, request: HttpRequest, person: Person) -> HttpResponse:
        context = {"requests": person.data_requests.order_by("-pk"), "lines": _lines(person)}
        return self.page(request, person, "person", _("What we hold"), links=linked_guests.of(person), **context)

    def export(self, request: HttpRequest, person: Person) -> HttpResponse:
        form = IdentityForm(_posted(request), customer=person, initial=_checked_before(person, DataRequest.Kind.ACCESS))
        if form.is_valid():
            return shown_once.make(request, lambda: _export_link(request, person, form))
        context = {"form": form, "links": form.links, "hours": settings.EXPORT_LINK_HOURS}
        return self.page(request, person, "export_link", _("Export"), **context, **shown_once.context(request))

    def erase(self, request: HttpRequest, person: Person) -> HttpResponse:
        form = EraseForm(_posted(request), customer=person, initial=_checked_before(person, DataRequest.Kind.ERASURE))
        if form.is_valid():
            try:
                with transaction.atomic():
                    check = form.cleaned_data["identity_check"]
                    register.receive(person, DataRequest.Kind.ERASURE, identity_check=check, actor=request.user)
                    receipt = erasure.begin(person, actor=request.user, guests=form.chosen_guests())
                    return redirect("admin:privacy_erasure_change", receipt.pk)
            except erasure.LegalHold:
                person.refresh_from_db()
        context = {
            "open_tickets": person.tickets.filter(status="open").count(),
            "open_orders": person.orders.filter(status__in=["pending", "shipped"]).count(),
            "lines": _lines(person),
        }
        return self.page(request, person, "erase", _("Erase"), form=form, links=form.links, **context)

    def hold(self, request: HttpRequest, person: Person) -> HttpResponse:
        form = HoldForm(_posted(request))
        if "lift" in request.POST:
            if person.legal_hold:
                holds.lift(person, actor=request.user)
        elif form.is_valid():
            holds.place(person, form.cleaned_data["reason"], actor=request.user)
        else:
            return self.page(request, person, "hold", _("Legal hold"), form=form, copies=person.held_records.count())
        return redirect("admin:privacy_person_change", person.pk)

    def page(self, request: HttpRequest, person: Person, template: str, title: str, **context: Any) -> HttpResponse:
        unclaimed = identities.unclaimed(Customer.objects.filter(pk=person.pk))[:20]
        context |= {"person": person, "title": title, "opts": self.opts}
        context |= {"held": identities.is_held(person.pk), "unclaimed": unclaimed}
        return TemplateResponse(request, f"privacy/{template}.html", self.admin_site.each_context(request) | context)


@transaction.atomic
def _export_link(request: HttpRequest, person: Person, form: IdentityForm) -> str:
    check = form.cleaned_data["identity_check"]
    entry = register.receive(person, DataRequest.Kind.ACCESS, identity_check=check, actor=request.user)
    link = links.issue(person, form.chosen_guests(), actor=request.user)
    register.fulfil(entry, actor=request.user)
    return settings.PUBLIC_URL + link if settings.PUBLIC_URL else request.build_absolute_uri(link)


def _posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def _lines(person: Person) -> list[inventory.Line]:
    return list(inventory.describe(inventory.count(person.pk)))


def _checked_before(person: Person, kind: DataRequest.Kind) -> dict[str, Any]:
    waiting = person.data_requests.filter(kind=kind, outcome=DataRequest.Outcome.OPEN)
    return dict(waiting.values("identity_check").first() or {})
