from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, Throttled, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from customers import audit, limits
from customers.api import Conflict, RoleView, page_of
from customers.models import Customer, Role
from privacy import erasure, linked_guests, receipts, register
from privacy.export import archive, document
from privacy.models import DataRequest, Erasure

Made = TypeVar("Made")
EXPORTS_AN_HOUR = 20
GUEST_CHOICES = [
    OpenApiParameter("leave_out", str, many=True, description="The id of a proven guest who is not to be covered."),
    OpenApiParameter("include", str, many=True, description="The id of an unproven guest who is to be covered."),
]


class LinkSerializer(serializers.Serializer):
    id = serializers.CharField(source="guest.external_id")
    proven = serializers.BooleanField(help_text="They opened an order. Else they only typed its contact details.")
    held = serializers.BooleanField()
    orders = serializers.ListField(child=serializers.CharField())
    chats = serializers.IntegerField()
    last_chat_at = serializers.DateTimeField(allow_null=True)


class ReceiptSerializer(serializers.ModelSerializer[Erasure]):
    status = serializers.ChoiceField(["running", "done"])
    status_url = serializers.SerializerMethodField()
    counts = serializers.DictField(child=serializers.IntegerField())
    verified = serializers.ListField(child=serializers.CharField())
    not_checked = serializers.SerializerMethodField()
    guests = serializers.SerializerMethodField()
    left_out = serializers.DictField(child=serializers.IntegerField())

    class Meta:
        model = Erasure
        fields = ["id", "status", "status_url", "requested_at", "finished_at", "counts", "verified"]
        fields += ["not_checked", "guests", "left_out"]

    def get_not_checked(self, receipt: Erasure) -> list[str]:
        return receipts.not_checked(receipt)

    def get_guests(self, receipt: Erasure) -> int:
        return len(receipt.guest_numbers)

    def get_status_url(self, receipt: Erasure) -> str:
        return self.context["request"].build_absolute_uri(reverse("erasure", args=[receipt.pk]))


class ErasureRequestSerializer(serializers.ModelSerializer[DataRequest]):
    class Meta:
        model = DataRequest
        fields = ["id", "received_on", "due_on"]


def chosen_guests(request: Request, customer: Customer) -> list[Customer]:
    choices = {name: request.query_params.getlist(name) for name in ("include", "leave_out")}
    try:
        return linked_guests.chosen(customer, **choices)
    except linked_guests.NotLinked as error:
        name = "include" if str(error) in choices["include"] else "leave_out"
        raise ValidationError({name: [f"{str(error)[:200]} is not a guest linked to this customer."]}) from None


class GuestsView(RoleView):
    roles = {"GET": {Role.COMPLIANCE}}

    @extend_schema(summary="The guests who may be the same person", responses=page_of(LinkSerializer))
    def get(self, request: Request, customer: str) -> Response:
        links = linked_guests.of(self.customer_for(customer))
        return Response({"results": LinkSerializer(links, many=True).data, "next": None})


class ExportingView(RoleView):
    roles = {"GET": {Role.CUSTOMER, Role.COMPLIANCE}}

    def export(self, external_id: str, build: Callable[..., Made], form: str) -> Made:
        """A guest who knew an order may have been somebody else, so only compliance can add their chats."""
        customer, through_staff = self.customer_for(external_id), self.token.role == Role.COMPLIANCE
        if not through_staff and not limits.allow(f"export:{customer.pk}", EXPORTS_AN_HOUR, 3600):
            raise Throttled(detail=_("The limit is %(limit)d exports an hour.") % {"limit": EXPORTS_AN_HOUR})
        guests = chosen_guests(self.request, customer) if through_staff else []
        made = build(customer, guests, through_staff=through_staff)
        details: dict[str, Any] = {"format": form, "through": "api", "guests": len(guests)}
        audit.record("export.downloaded", actor=self.token, customer=customer, **details)
        return made


class ExportView(ExportingView):
    @extend_schema(summary="Everything held about a customer", parameters=GUEST_CHOICES, responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, customer: str) -> Response:
        return Response(self.export(customer, document.build, "json"), headers={"Cache-Control": "no-store"})


class ArchiveView(ExportingView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # else `Accept: application/zip` is a 406

    @extend_schema(
        summary="The export as a ZIP, with a readable page, CSV files and photos",
        parameters=GUEST_CHOICES,
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, customer: str) -> HttpResponse:
        return self.export(customer, archive.download, "zip")


class EraseView(RoleView):
    roles = {"DELETE": {Role.COMPLIANCE}}

    @extend_schema(
        summary="Erase a customer and their proven guests; 409 under a legal hold",
        parameters=GUEST_CHOICES,
        responses={202: ReceiptSerializer},
    )
    def delete(self, request: Request, customer: str) -> Response:
        person = Customer.objects.filter(external_id=customer).first()  # also one whose erasure is under way
        if person is None:
            raise NotFound("No such customer.")
        try:
            guests = [] if person.erasing_since else chosen_guests(request, person)
            receipt = erasure.begin(person, actor=self.token, guests=guests)
        except erasure.LegalHold as hold:
            raise Conflict(f"A legal hold forbids this. {hold}") from None
        body = ReceiptSerializer(receipt, context={"request": request}).data
        return Response(body, status=202, headers={"Location": body["status_url"]})


class ReceiptView(RoleView):
    roles = {"GET": {Role.COMPLIANCE}}

    @extend_schema(summary="The receipt of an erasure", responses=ReceiptSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(ReceiptSerializer(get_object_or_404(Erasure, pk=id), context={"request": request}).data)


class ErasureRequestView(RoleView):
    roles = {"POST": {Role.CUSTOMER}}

    @extend_schema(summary="Ask compliance staff to erase me", request=None, responses={202: ErasureRequestSerializer})
    def post(self, request: Request, customer: str) -> Response:
        entry = register.receive(
            self.customer_for(customer),
            DataRequest.Kind.ERASURE,
            identity_check=DataRequest.IdentityCheck.SIGNED_IN,
            actor=self.token,
        )
        return Response(ErasureRequestSerializer(entry).data, status=202)
