import uuid
from typing import cast

from django.conf import settings
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound, Throttled
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from chat.api import serializers, showing
from chat.api.streams import SCOPE_KEY, Stream
from chat.conversation import converse, greet
from customers import limits
from customers.api import CURSOR, PAGE_SIZE, Conflict, RoleView, page_of
from customers.models import Customer, Role
from sessions_app import handoff, lifecycle, messages
from sessions_app.models import Message, Session

READERS = {Role.CUSTOMER, Role.SERVICE, Role.SUPPORT}
PARTICIPANTS = {Role.CUSTOMER, Role.SUPPORT}


class SessionRoute(RoleView):
    def session_for(self, session_id: str) -> Session:
        try:
            session = lifecycle.find(uuid.UUID(session_id))
        except ValueError:
            session = None
        if session is None or self.token.customer_id not in (None, session.customer_id):
            raise NotFound(_("No such session."))
        return session

    def throttle(self, what: str) -> None:
        limit = settings.MESSAGES_PER_MINUTE
        if self.token.customer_id and not limits.allow(f"{what}:{self.token.customer_id}", limit, 60):
            raise Throttled(60, _("The limit is %(limit)s a minute.") % {"limit": limit})


class SessionsView(SessionRoute):
    roles = {"GET": {Role.CUSTOMER}, "POST": {Role.CUSTOMER}}

    @extend_schema(
        operation_id="sessions_list",
        summary="The customer's sessions, newest first",
        parameters=[CURSOR],
        responses=page_of(serializers.ListedSessionSerializer),
    )
    def get(self, request: Request) -> Response:
        customer = cast(Customer, self.token.customer)
        said = Message.objects.filter(session=OuterRef("pk"), role=Message.Role.CUSTOMER).order_by("pk")
        sessions = customer.sessions.annotate(opening=Subquery(said.values("text")[:1]))
        rows, following = self.one_page(sessions, "-started_at", 30)
        openings = showing.readable(customer, [row.opening or "" for row in rows], self.token)
        results = [showing.show_summary(row) | {"opening": text} for row, text in zip(rows, openings, strict=True)]
        return Response({"results": results, "next": following})

    @extend_schema(
        summary="Open a session",
        request=serializers.NewSessionSerializer,
        responses={201: serializers.SessionSerializer},
    )
    def post(self, request: Request) -> Response:
        body = self.valid(serializers.NewSessionSerializer)
        self.throttle("sessions")
        customer = cast(Customer, self.token.customer)
        session = lifecycle.open_session(customer, language=body.get("language", ""))
        if body["greet"]:
            greet(session)
        return Response(showing.show_session(session), status=201)


class SessionView(SessionRoute):
    roles = {"GET": READERS}

    @extend_schema(summary="A session and its state", responses=serializers.SessionSerializer)
    def get(self, request: Request, session_id: str) -> Response:
        return Response(showing.show_session(self.session_for(session_id)))


class MessagesView(SessionRoute):
    roles = {"GET": READERS, "POST": {Role.CUSTOMER}}

    @extend_schema(
        summary="Messages, oldest first",
        parameters=[serializers.AfterSerializer],
        responses=page_of(serializers.MessageSerializer),
    )
    def get(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        after = self.valid(serializers.AfterSerializer, request.query_params)["after"]
        rows = list(session.messages.filter(pk__gt=after).order_by("pk")[: PAGE_SIZE + 1])
        rows, more = rows[:PAGE_SIZE], len(rows) > PAGE_SIZE
        following = replace_query_param(request.build_absolute_uri(), "after", rows[-1].pk) if more else None
        return Response({"results": showing.show_messages(session.customer, rows, self.token), "next": following})

    @extend_schema(
        summary="Send a message, and get its reply",
        request=serializers.NewMessageSerializer,
        responses=serializers.TurnSerializer,
    )
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        body = self.valid(serializers.NewMessageSerializer)
        self.throttle("messages")
        try:
            message, reply = converse(session, **body)
        except messages.SessionEnded:
            raise Conflict(f"This session is {session.status}. Open a new one.") from None
        shown = showing.show_messages(session.customer, [message, reply] if reply else [message], self.token)
        return Response(
            {
                "message": shown[0],
                "reply": shown[1] if reply else None,
                "understood": message.understood,
                "state": showing.show_state(session),
            }
        )


class EventStreamRenderer(JSONRenderer):
    """Lets `Accept: text/event-stream` through. Only errors are rendered, as JSON."""

    media_type, format = "text/event-stream", "events"


class EventsView(SessionRoute):
    roles = {"GET": PARTICIPANTS}
    renderer_classes = [JSONRenderer, EventStreamRenderer]

    @extend_schema(
        summary="Server-sent events: `message`, `session` and `draft`",
        parameters=[OpenApiParameter("Last-Event-ID", int, OpenApiParameter.HEADER)],
        responses={(200, "text/event-stream"): str},
    )
    def get(self, request: Request, session_id: str) -> HttpResponse:
        session = self.session_for(session_id)
        after = self.valid(serializers.AfterSerializer, {"after": request.headers.get("Last-Event-ID") or 0})["after"]
        self.throttle("streams")
        request.META.get("asgi.scope", {})[SCOPE_KEY] = Stream(str(session.pk), self.token.pk, after)
        return HttpResponse(content_type="text/event-stream")


class CloseView(SessionRoute):
    roles = {"POST": PARTICIPANTS}

    @extend_schema(summary="End a session", request=None, responses=serializers.SessionSerializer)
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        lifecycle.close_session(session)
        return Response(showing.show_session(session))


class RatingView(SessionRoute):
    roles = {"POST": {Role.CUSTOMER}}

    @extend_schema(summary="Rate a chat", request=serializers.RatingSerializer, responses=serializers.SessionSerializer)
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        lifecycle.rate(session, self.valid(serializers.RatingSerializer)["rating"])
        return Response(showing.show_session(session))


class HandBackView(SessionRoute):
    roles = {"POST": PARTICIPANTS}

    @extend_schema(summary="Go back to the assistant", request=None, responses=serializers.SessionSerializer)
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        handoff.hand_back(session)
        return Response(showing.show_session(session))
