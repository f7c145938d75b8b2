from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from customers.api import RoleView, Text, page_of
from customers.json_input import LimitedList
from customers.models import Role
from memory.recall import search
from memory.recall.corpus import KINDS
from shop.masking import mask

MAX_QUERY_CHARACTERS = 4000
MAX_RESULTS = 100


class RecallQuerySerializer(serializers.Serializer):
    query = Text(max_length=MAX_QUERY_CHARACTERS)
    k = serializers.IntegerField(min_value=1, max_value=MAX_RESULTS, default=search.RESULTS)
    kinds = LimitedList(child=serializers.ChoiceField(KINDS), max_length=20, allow_empty=False, required=False)
    floor = serializers.BooleanField(default=True, help_text="False gives the best `k`, however little they match.")


class RecalledSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(KINDS)
    text = serializers.CharField()
    score = serializers.FloatField()
    source_ids = serializers.ListField(
        child=serializers.CharField(), help_text="The messages behind it: `external_id` if imported, else `id`."
    )
    role = serializers.CharField(allow_blank=True, help_text="Who wrote it, if it is a message.")
    at = serializers.DateTimeField()
    outdated = serializers.BooleanField(help_text="A later statement has replaced what it says.")
    explanation = serializers.DictField(child=serializers.FloatField(), help_text="What each signal adds to `score`.")


class RecallView(RoleView):
    roles = {"POST": {Role.SERVICE, Role.MEMORY, Role.SUPPORT}}

    @extend_schema(
        summary="Search a customer's facts, summaries and past messages",
        request=RecallQuerySerializer,
        responses=page_of(RecalledSerializer),
    )
    def post(self, request: Request, customer: str) -> Response:
        whose, options = self.customer_for(customer), self.valid(RecallQuerySerializer)
        found = search.recall(whose, mask(whose, options.pop("query"), store=False), **options)
        return Response({"results": RecalledSerializer(found, many=True).data, "next": None})
