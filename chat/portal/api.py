from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from chat.portal import password_links
from customers import emails
from customers.api import RoleView
from customers.models import Role


class InviteSerializer(serializers.Serializer):
    email = serializers.EmailField(required=False, allow_blank=True, help_text="Where notices and sign-in links go.")
    send = serializers.BooleanField(default=True, help_text="False if the shop sends the link itself.")


class InvitationSerializer(serializers.Serializer):
    url = serializers.URLField(help_text="Works once, for seven days.")
    mailed = serializers.BooleanField(help_text="False with no mail server, or no address for the customer.")


class InvitationView(RoleView):
    roles = {"POST": {Role.SERVICE}}

    @extend_schema(
        summary="A link at which the customer sets a password", request=InviteSerializer, responses=InvitationSerializer
    )
    def post(self, request: Request, customer: str) -> Response:
        asked = self.valid(InviteSerializer)
        invited = self.enrolled(customer)
        emails.given_at_sign_in(invited, asked.get("email", ""))
        url, mailed = password_links.invite(request, invited, self.token, send=asked["send"])
        return Response({"url": url, "mailed": mailed})
