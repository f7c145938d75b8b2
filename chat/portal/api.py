from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chat.portal import signing_in
from customers.api import RoleView
from customers.models import Role


class InvitationSerializer(serializers.Serializer):
    url = serializers.URLField(help_text="Works once, for seven days.")


class InvitationView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(summary="A link at which the customer sets a password", request=None, responses=InvitationSerializer)
    def post(self, request: Request, customer: str) -> Response:
        return Response({"url": request.build_absolute_uri(signing_in.invite(self.enrolled(customer), self.token))})
