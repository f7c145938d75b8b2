"""The shapes of the session routes, as the schema shows them."""

from django.conf import settings
from rest_framework import serializers

from customers.api import Text
from customers.models import Language
from sessions_app.models import Message, Session


class NewSessionSerializer(serializers.Serializer):
    language = serializers.ChoiceField(Language.values, required=False)
    greet = serializers.BooleanField(default=False, help_text="Start with the assistant's welcome.")
    site = Text(max_length=300, required=False, help_text="One of `WIDGET_ORIGINS`, for an e-mail to link back to.")

    def validate_site(self, site: str) -> str:
        if site not in (origin.rstrip("/") for origin in settings.WIDGET_ORIGINS):
            raise serializers.ValidationError("This is not one of WIDGET_ORIGINS.")
        return site


class NewMessageSerializer(serializers.Serializer):
    text = Text(max_length=settings.MESSAGE_CHARACTERS)
    client_id = Text(max_length=200, help_text="Sending it again returns the first result.")
    action = Text(max_length=2000, required=False, allow_blank=True, help_text="The action of a pressed button.")


class NewPhotosSerializer(serializers.Serializer):
    photos = serializers.ListField(
        child=serializers.FileField(), min_length=1, help_text="Up to five JPEG, PNG or WebP files."
    )
    text = Text(max_length=settings.MESSAGE_CHARACTERS, required=False, allow_blank=True)
    client_id = Text(max_length=200, help_text="Sending it again returns the first result.")


class StaffReplySerializer(serializers.Serializer):
    text = Text(max_length=settings.MESSAGE_CHARACTERS)
    client_id = Text(max_length=190, help_text="Sending it again returns the first reply.")
    name = Text(max_length=150, default="", allow_blank=True, help_text="Who the customer sees replying.")


class SeenSerializer(serializers.Serializer):
    up_to = serializers.IntegerField(min_value=0, max_value=2**62, help_text="The id of the last message shown.")


class RatingSerializer(serializers.Serializer):
    rating = serializers.IntegerField(min_value=1, max_value=5)


class PeekSerializer(serializers.Serializer):
    peek = serializers.BooleanField(default=False, help_text="For a customer's token: do not count these as seen.")


class AfterSerializer(PeekSerializer):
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
    unread = serializers.IntegerField(help_text="Staff replies and decisions that the customer has not seen.")


class SourceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()


class PhotoSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    url = serializers.CharField(help_text="A path, to be fetched with the same token.")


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
    products = serializers.ListField(child=serializers.DictField(), help_text="Products to show.")
    picker = serializers.DictField(
        allow_null=True, help_text="Items to choose from. Send its `action` followed by `0x1,2x3`: index x quantity."
    )
    photos = PhotoSerializer(many=True)
    reply_to = serializers.IntegerField(allow_null=True, help_text="The message that the assistant answers here.")
    unhelpful = serializers.BooleanField(help_text="The customer said that this reply did not help.")
    remembered = serializers.BooleanField()
    notice = serializers.BooleanField(help_text="A line about the chat itself, such as a member of staff joining.")


class TurnSerializer(serializers.Serializer):
    message = MessageSerializer()
    reply = MessageSerializer(allow_null=True)
    understood = serializers.ListField(child=serializers.CharField())
    state = StateSerializer()
