from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from customers.api import Conflict, RoleView
from customers.models import Role
from customers.vault.ledger import was_erased
from sessions_app.history import HistorySerializer, import_history


class ImportedSerializer(serializers.Serializer):
    stored = serializers.IntegerField()
    already_known = serializers.IntegerField()


class HistoryView(RoleView):
    roles = {"POST": {Role.SERVICE, Role.MEMORY}}

    @extend_schema(summary="Import past chats", request=HistorySerializer, responses=ImportedSerializer)
    def post(self, request: Request, customer: str) -> Response:
        sessions = self.valid(HistorySerializer)["sessions"]
        if was_erased(customer):
            raise Conflict("This customer was erased, so their old chats are not imported.")
        return Response(ImportedSerializer(import_history(self.enrolled(customer), sessions)).data)
