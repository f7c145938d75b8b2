"""The photo routes."""

from contextlib import nullcontext
from typing import Any

from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api import serializers
from chat.api.views import PARTICIPANTS, SessionRoute, has_ended
from customers.api import RoleView
from customers.models import Role
from sessions_app import handoff, images, messages, photos
from sessions_app.models import Photo


class KeepInMemory(MemoryFileUploadHandler):
    """Django would spool a large upload to the disk, in clear and with its location. REQUEST_BYTES bounds it."""

    def handle_raw_input(self, *args: Any, **options: Any) -> None:
        self.activated = True


class PhotosView(SessionRoute):
    roles = {"POST": {Role.CUSTOMER}}
    parser_classes = [MultiPartParser]

    def initialize_request(self, request: HttpRequest, *args: Any, **options: Any) -> Request:
        request.upload_handlers = [KeepInMemory(request)]
        return super().initialize_request(request, *args, **options)

    @extend_schema(
        summary="Send photos as a message, and get its reply",
        request=serializers.NewPhotosSerializer,
        responses=serializers.TurnSerializer,
    )
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        self.throttle("messages")
        body = self.valid(serializers.NewPhotosSerializer)
        try:
            ids = photos.store(session, [file.read() for file in body["photos"]], body["client_id"])
        except images.Unusable as refusal:
            return Response({"photos": [str(refusal)]}, status=413 if isinstance(refusal, images.TooLarge) else 400)
        except messages.SessionEnded:
            raise has_ended(session) from None
        with handoff.in_language_of(session) if session.language else nullcontext():
            text = body.get("text") or photos.caption(len(ids))
        return self.take_turn(session, text=text, client_id=body["client_id"], photos=ids)


class PhotoView(RoleView):
    roles = {"GET": PARTICIPANTS}

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # lets `Accept: image/jpeg` through

    @extend_schema(summary="A photo", responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, photo_id: int) -> HttpResponse:
        found = Photo.objects.filter(pk=photo_id, session__customer__erasing_since=None)
        if self.token.customer_id:
            found = found.filter(session__customer=self.token.customer_id)
        if (photo := found.first()) is None:
            raise NotFound(_("No such photo."))
        return photos.as_response(photo)
