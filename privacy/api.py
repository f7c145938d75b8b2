from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from customers import audit, limits
from customers.api import Conflict, RoleView
from customers.models import Customer, Role
from privacy import erasure, register
from privacy.export import archive, document
from privacy.models import DataRequest, Erasure

EXPORTS_AN_HOUR = 20


class ReceiptSerializer(serializers.ModelSerializer[Erasure]):
    status = serializers.ChoiceField(["running", "done"])
    status_url = serializers.SerializerMethodField()
    counts = serializers.DictField(child=serializers.IntegerField())
    verified = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Erasure
        fields = ["id", "status", "status_url", "requested_at", "finished_at", "counts", "verified"]

    def get_status_url(self, receipt: Erasure) -> str:
        return self.context["request"].build_absolute_uri(reverse("erasure", args=[receipt.pk]))


class ErasureRequestSerializer(serializers.ModelSerializer[DataRequest]):
    class Meta:
        model = DataRequest
        fields = ["id", "received_on", "due_on"]


class ExportingView(RoleView):
    roles = {"GET": {Role.CUSTOMER, Role.COMPLIANCE}}

    def subject(self, external_id: str) -> Customer:
        customer = self.customer_for(external_id)
        if self.token.role == Role.CUSTOMER and not limits.allow(f"export:{customer.pk}", EXPORTS_AN_HOUR, 3600):
            raise Throttled(detail=_("The limit is %(limit)d exports an hour.") % {"limit": EXPORTS_AN_HOUR})
        return customer


class ExportView(ExportingView):
    @extend_schema(summary="Everything held about a customer", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, customer: str) -> Response:
        person = self.subject(customer)
        everything = document.build(person)
        audit.record("export.downloaded", actor=self.token, customer=person, format="json", through="api")
        return Response(everything, headers={"Cache-Control": "no-store"})


class ArchiveView(ExportingView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # else `Accept: application/zip` is a 406

    @extend_schema(
        summary="The export as a ZIP, with a readable page and CSV files",
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, customer: str) -> HttpResponse:
        return archive.download(self.subject(customer), actor=self.token, through="api")


class EraseView(RoleView):
    roles = {"DELETE": {Role.COMPLIANCE}}

    @extend_schema(summary="Erase a customer; 409 under a legal hold", responses={202: ReceiptSerializer})
    def delete(self, request: Request, customer: str) -> Response:
        person = Customer.objects.filter(external_id=customer).first()  # also one whose erasure is under way
        if person is None:
            raise NotFound("No such customer.")
        try:
            receipt = erasure.begin(person, actor=self.token)
        except erasure.LegalHold:
            raise Conflict(f"This customer is under a legal hold: {person.legal_hold}") from None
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
