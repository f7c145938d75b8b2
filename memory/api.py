from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from customers.api import CURSOR, RoleView, Text, page_of
from customers.models import Customer, Role
from customers.vault import references
from memory import catalogue, display, editing, facts, learning
from memory.extraction.candidate import LONGEST_VALUE
from memory.models import Statement, UserMemory

STATUSES = ("active", "masked", "superseded", "review")
EDITORS = {Role.CUSTOMER, Role.SERVICE, Role.SUPPORT}


class MemoryFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(STATUSES, default="active")
    as_of = serializers.DateTimeField(
        required=False, help_text="What was believed at that time, whatever its status now."
    )


class CorrectionSerializer(serializers.Serializer):
    value = Text(max_length=LONGEST_VALUE)


class MemorySerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Null for an earlier value, or one under review.")
    key = serializers.CharField()
    value = serializers.CharField(allow_null=True, help_text="Null while masked.")
    status = serializers.ChoiceField(STATUSES)
    confidence = serializers.FloatField()
    kind = serializers.ChoiceField(UserMemory.Kind.values)
    stated_at = serializers.DateTimeField()
    valid_until = serializers.DateTimeField(allow_null=True)

    def get_fields(self) -> dict[str, Any]:
        """A serializer has attributes of its own by these two names."""
        return super().get_fields() | {
            "label": serializers.CharField(help_text="The key in words, in the language of the request."),
            "source": serializers.CharField(allow_null=True, help_text="The message that it came from."),
        }

    def to_representation(self, row: Statement) -> dict[str, Any]:
        current = row if isinstance(row, UserMemory) else None
        masked = bool(current and current.masked)
        shown = {
            "id": current.pk if current else None,
            "key": catalogue.without_topic(row.key) if masked else row.key,
            "label": display.label(row),
            "value": None if masked else self._readable(display.value(row)),
            "source": None if masked else self._readable(display.source(row)),
            "status": current.status if current else "review" if hasattr(row, "expires_at") else "superseded",
            "kind": row.attribute.kind,
        }
        return super().to_representation(vars(row) | shown)

    def _readable(self, text: str | None) -> str | None:
        """The customer reads their own contact details in full; everybody else gets the references."""
        reader = self.context["reader"]
        return references.restore(reader, text) if reader and text else text


class MemoriesView(RoleView):
    roles = {"GET": {*EDITORS, Role.MEMORY}}

    @extend_schema(
        summary="List what is remembered about a customer",
        parameters=[MemoryFilterSerializer, CURSOR],
        responses=page_of(MemorySerializer),
    )
    def get(self, request: Request, customer: str) -> Response:
        person, wanted = self.customer_for(customer), self.valid(MemoryFilterSerializer, request.query_params)
        learning.catch_up(person.pk)
        if "as_of" in wanted:
            believed = facts.believed_on(person, wanted["as_of"])
            results = MemorySerializer(believed, many=True, context={"reader": self.token.customer}).data
            return Response({"results": results, "next": None})
        rows = display.with_quotes(_rows(person, wanted["status"]))
        return self.page(rows, MemorySerializer, reader=self.token.customer)


class MemoryView(RoleView):
    roles = {"PATCH": EDITORS, "DELETE": {*EDITORS, Role.MEMORY}}

    @extend_schema(summary="Correct a memory", request=CorrectionSerializer, responses=MemorySerializer)
    def patch(self, request: Request, customer: str, id: int) -> Response:
        memory = self._memory(customer, id)
        try:
            corrected = editing.correct(memory, self.valid(CorrectionSerializer)["value"], self.token)
        except editing.Refused as refusal:
            raise ValidationError({"value": [str(refusal)]}) from None
        return Response(MemorySerializer(corrected, context={"reader": self.token.customer}).data)

    @extend_schema(summary="Delete a memory, and keep its sources out of recall", responses={204: None})
    def delete(self, request: Request, customer: str, id: int) -> Response:
        try:
            editing.delete(self._memory(customer, id), self.token)
        except editing.Refused as refusal:
            raise NotFound(str(refusal)) from None
        return Response(status=204)

    def _memory(self, customer: str, id: int) -> UserMemory:
        if (memory := UserMemory.objects.of(self.customer_for(customer)).filter(pk=id).first()) is None:
            raise NotFound("No such memory.")
        return memory


def _rows(customer: Customer, status: str) -> QuerySet[Any]:
    if status == "superseded":
        return display.unmasked(customer.past_values.all())
    if status == "review":
        return display.unmasked(customer.candidates.filter(rejected=False))
    masked = UserMemory.objects.of(customer).filter(status=status)
    return (UserMemory.objects.usable(customer) if status == "active" else masked).defer("vector")
