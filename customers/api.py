"""What every API view shares: roles, the customer in the address, lists and errors."""

import logging
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, ClassVar, cast

from django.core import exceptions
from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema_serializer
from rest_framework import serializers
from rest_framework.exceptions import APIException, NotAuthenticated, NotFound, PermissionDenied, ValidationError
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView, exception_handler

from customers.identity import CustomerGone, enrol
from customers.models import Customer, Role, Token

PAGE_SIZE = 200
ID_CHARACTERS = 200
CURSOR = OpenApiParameter("cursor", str, description="Set in the `next` address of a list.")
logger = logging.getLogger(__name__)


class Conflict(APIException):
    status_code = 409


class Text(serializers.CharField):
    """A JSON string. DRF's own field would take a number too."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


@cache
def page_of(item: type[serializers.Serializer]) -> type[serializers.Serializer]:
    """The shape of a list, for `@extend_schema`."""
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    name = f"{item.__name__.removesuffix('Serializer')}List"
    return extend_schema_serializer(many=False)(type(name, (serializers.Serializer,), fields))


class RoleView(APIView):
    """`roles` says, for each method, which tokens may call it."""

    roles: ClassVar[Mapping[str, Collection[Role]]] = {}

    @property
    def token(self) -> Token:
        return cast(Token, self.request.auth)

    def check_permissions(self, request: Request) -> None:
        if request.auth is None:
            raise NotAuthenticated
        allowed = self.roles.get("GET" if request.method == "HEAD" else request.method or "")
        if allowed is None:
            self.http_method_not_allowed(request)
        elif self.token.role not in allowed:
            raise PermissionDenied(f"This needs a token with the role {' or '.join(sorted(allowed))}.")

    def customer_for(self, external_id: str) -> Customer:
        """To a customer's token, everybody else looks as if they did not exist."""
        if self.token.customer is None:
            customer = Customer.objects.filter(external_id=external_id, erasing_since=None).first()
        else:
            customer = self.token.customer if self.token.customer.external_id == external_id else None
        if customer is None:
            raise NotFound("No such customer.")
        return customer

    def enrolled(self, external_id: str, name: str = "") -> Customer:
        """The customer in the address, created if new."""
        if len(external_id) > ID_CHARACTERS:
            raise ValidationError({"customer": [f"A customer id has at most {ID_CHARACTERS} characters."]})
        try:
            return enrol(external_id, name)
        except CustomerGone:
            raise Conflict(_("This customer is being erased.")) from None

    def valid(self, serializer: type[serializers.BaseSerializer], data: Any = None, **options: Any) -> Any:
        """The request's body (or `data`), validated."""
        checked = serializer(data=self.request.data if data is None else data, **options)
        checked.is_valid(raise_exception=True)
        return checked.validated_data

    def page(
        self, rows: QuerySet[Any], serializer: type[serializers.Serializer], *, ordering: str = "pk", **context: Any
    ) -> Response:
        found, following = self.one_page(rows, ordering, PAGE_SIZE)
        return Response({"results": serializer(found, many=True, context=context).data, "next": following})

    def one_page(self, rows: QuerySet[Any], ordering: str, size: int) -> tuple[list[Any], str | None]:
        pages = CursorPagination()
        pages.page_size, pages.ordering = size, ordering
        try:
            return pages.paginate_queryset(rows, self.request) or [], pages.get_next_link()
        except (ValueError, OverflowError, NotFound, exceptions.ValidationError):
            raise ValidationError({"cursor": ["Use the `next` address of a list as it is."]}) from None


def explain_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, CustomerGone):
        error = NotFound("This customer has been erased.")
    elif isinstance(error, OperationalError | InterfaceError):
        logger.error("The database is unavailable", exc_info=error)
        detail = "The database is unavailable or full. Send the same request again shortly."
        return Response({"detail": detail}, status=503, headers={"Retry-After": "2"})
    return exception_handler(error, context)
