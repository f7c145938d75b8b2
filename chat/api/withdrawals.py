from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from customers.api import Conflict, RoleView
from customers.models import Role
from shop import tickets
from shop.models import Ticket


class WithdrawalView(RoleView):
    roles = {"POST": {Role.CUSTOMER}}

    @extend_schema(summary="Withdraw a request that is still open", request=None, responses={204: None})
    def post(self, request: Request, ticket_id: int) -> Response:
        ticket = Ticket.objects.filter(pk=ticket_id, customer=self.token.customer).first()
        if ticket is None:
            raise NotFound("No such ticket.")
        if not tickets.withdraw(ticket):
            raise Conflict(_("This request can no longer be withdrawn."))
        return Response(status=204)
