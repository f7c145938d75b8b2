"""The shapes of the session routes, as the schema shows them."""

from django.conf import settings
from rest_framework import serializers

from customers.api import Text
from customers.models import Language
from sessions_app.models import Message, Session


class NewSessionSerializer(serializers.Serializer):
    language = serializers.ChoiceField(Language.values, required=False)
    greet = serializers.BooleanField(default=False, help_text="Start with the assistant's welcome.")


class NewMessageSerializer(serializers.Serializer):
    text = Text(max_length=settings.MESSAGE_CHARACTERS)
    client_id = Text(max_length=200, help_text="Sending it again returns the first result.")
    action = Text(max_length=200, required=False, allow_blank=True, help_text="The action of a pressed button.")


class RatingSerializer(serializers.Serializer):
    rating = serializers.IntegerField(min_value=1, max_value=5)


class AfterSerializer(serializers.Serializer):
    after = serializers.IntegerField(min_value=0, max_value=2**62, default=0, help_text="A message id.")


class StateSerializer(serializers.Serializer):
    status = serializers.CharField()
    phase = serializers.CharField()
    intent = serializers.CharField(allow_null=True)
    order_id = serializers.CharField(allow_null=True)
    missing_fields = serializers.ListField(child=serializers.CharField())
    current_step = serializers.CharField(allow_null=True)
    risk_level = serializers.CharField()
    approval_required = serializers.BooleanField()
    stop_reason = serializers.CharField(allow_null=True)


class SessionSummarySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Session.Status.values)
    handler = serializers.ChoiceField(Session.Handler.values)
    started_at = serializers.DateTimeField()
    rating = serializers.IntegerField(allow_null=True)


class SessionSerializer(SessionSummarySerializer):
    state = StateSerializer()


class ListedSessionSerializer(SessionSummarySerializer):
    opening = serializers.CharField(help_text="The customer's first message.")


class SourceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()


class MessageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    role = serializers.ChoiceField(Message.Role.values)
    text = serializers.CharField()
    sent_at = serializers.DateTimeField()
    client_id = serializers.CharField()
    speaker = serializers.CharField()
    sources = SourceSerializer(many=True)
    cards = serializers.ListField(child=serializers.DictField(), help_text="Orders to show.")
    buttons = serializers.ListField(child=serializers.DictField(), help_text="Each has `label`, `action` and `style`.")
    remembered = serializers.BooleanField()
    notice = serializers.BooleanField(help_text="A line about the chat itself, such as a member of staff joining.")


class TurnSerializer(serializers.Serializer):
    message = MessageSerializer()
    reply = MessageSerializer(allow_null=True)
    understood = serializers.ListField(child=serializers.CharField())
    state = StateSerializer()
