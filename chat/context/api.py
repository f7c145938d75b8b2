"""An assembled context for another assistant, which uses Regulars as its memory."""

from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from chat.context import pieces
from chat.context.assembler import assemble
from chat.context.material import Material, Oversized
from chat.context.structure import DATA
from customers.api import RoleView, Text
from customers.models import Role
from memory import facts
from memory.recall.search import recall
from shop.masking import mask

LONGEST_QUERY = 4000
LARGEST_BUDGET = 1_000_000
TOKENS_FOR_A_RESULT = 200


class ContextQuerySerializer(serializers.Serializer):
    query = Text(max_length=LONGEST_QUERY, help_text="The customer's message.")
    budget = serializers.IntegerField(
        min_value=1,
        max_value=LARGEST_BUDGET,
        required=False,
        help_text="The most tokens that `messages` may take. Default: the server's CONTEXT_TOKENS.",
    )


class ContextMessageSerializer(serializers.Serializer):
    role = serializers.CharField()
    content = serializers.CharField()


class DecisionSerializer(serializers.Serializer):
    block = serializers.CharField()
    ref = serializers.CharField(help_text="Its kind and id, such as `fact:12`.")
    fate = serializers.ChoiceField(["kept", "shortened", "dropped"])
    reason = serializers.CharField(allow_blank=True)
    tokens = serializers.IntegerField()
    score = serializers.FloatField(allow_null=True)


class ContextSerializer(serializers.Serializer):
    messages = ContextMessageSerializer(many=True, help_text="Ready for a chat completion request.")
    tokens = serializers.IntegerField()
    budget = serializers.IntegerField()
    blocks = serializers.DictField(child=serializers.IntegerField(), help_text="Tokens by block.")
    account = DecisionSerializer(many=True)


class ContextView(RoleView):
    roles = {"POST": {Role.SERVICE, Role.MEMORY}}

    @extend_schema(
        summary="Assemble what is remembered about a customer, for a query and a token budget",
        request=ContextQuerySerializer,
        responses=ContextSerializer,
    )
    def post(self, request: Request, customer: str) -> Response:
        whose = self.customer_for(customer)
        asked: dict[str, Any] = self.valid(ContextQuerySerializer)
        query, budget = mask(whose, asked["query"], store=False), asked.get("budget", settings.CONTEXT_TOKENS)
        known = facts.current(whose)
        material = Material(
            instructions=(DATA / "memory_only.txt").read_text(encoding="utf-8").strip(),
            message=query,
            constraints=pieces.constraints(known),
            memories=pieces.memories(known, recall(whose, query, k=min(5 + budget // TOKENS_FOR_A_RESULT, 50))),
        )
        try:
            return Response(ContextSerializer(assemble(material, budget, reserve=0)).data)
        except Oversized as error:
            raise ValidationError({"budget": [f"This query needs at least {budget + error.excess} tokens."]}) from None
