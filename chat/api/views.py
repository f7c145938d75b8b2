import uuid
from typing import Any, cast

from django.conf import settings
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound, Throttled
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from chat.api import rendering, serializers
from chat.api.streams import SCOPE_KEY, Stream
from chat.conversation import converse
from chat.turn import greet
from customers import limits
from customers.api import CURSOR, PAGE_SIZE, Conflict, RoleView, page_of
from customers.models import Customer, Role
from jobs import queue
from sessions_app import feedback, handoff, lifecycle, messages, unread, updates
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

    def take_turn(self, session: Session, **said: Any) -> Response:
        try:
            message, reply = converse(session, **said)
        except messages.SessionEnded:
            raise has_ended(session) from None
        shown = rendering.show_messages(session.customer, [message, reply] if reply else [message], self.token)
        return Response(
            {
                "message": shown[0],
                "reply": shown[1] if reply else None,
                "understood": message.understood,
                "state": rendering.show_state(session),
            }
        )

    def counts_as_seen(self) -> bool:
        peek = self.valid(serializers.PeekSerializer, self.request.query_params.dict())["peek"]
        return self.token.role == Role.CUSTOMER and self.request.method == "GET" and not peek


def has_ended(session: Session) -> Conflict:
    return Conflict(f"This session is {session.status}. Open a new one.")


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
        openings = rendering.readable(customer, [row.opening or "" for row in rows], self.token)
        counts = unread.by_session(customer)
        results = [
            rendering.show_summary(row) | {"opening": text, "unread": counts.get(str(row.pk), 0)}
            for row, text in zip(rows, openings, strict=True)
        ]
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
        session.site = body.get("site", "")
        session.portal_url = "" if settings.PUBLIC_URL else request.build_absolute_uri("/").rstrip("/")
        if session.site or session.portal_url:
            session.save(update_fields=["site", "portal_url"])
        if body["greet"]:
            greet(session)
        return Response(rendering.show_session(session), status=201)


class SessionView(SessionRoute):
    roles = {"GET": READERS}

    @extend_schema(summary="A session and its state", responses=serializers.SessionSerializer)
    def get(self, request: Request, session_id: str) -> Response:
        return Response(rendering.show_session(self.session_for(session_id)))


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
        if self.counts_as_seen():
            unread.mark_shown(session, rows)
        return Response({"results": rendering.show_messages(session.customer, rows, self.token), "next": following})

    @extend_schema(
        summary="Send a message, and get its reply",
        request=serializers.NewMessageSerializer,
        responses=serializers.TurnSerializer,
    )
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        body = self.valid(serializers.NewMessageSerializer)
        self.throttle("messages")
        return self.take_turn(session, **body)


class RepliesView(SessionRoute):
    roles = {"POST": {Role.SUPPORT}}

    @extend_schema(
        summary="Reply as staff, which takes the chat over",
        request=serializers.StaffReplySerializer,
        responses={201: serializers.MessageSerializer},
    )
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        body = self.valid(serializers.StaffReplySerializer)
        client_id = f"staff:{body['client_id']}"
        with transaction.atomic():
            updates.lock(session)
            if (reply := session.messages.filter(client_id=client_id).first()) is None:
                if session.status != Session.Status.OPEN:
                    raise Conflict(f"This session is {session.status}.")
                reply = handoff.reply_as_staff(session, None, body["text"], client_id=client_id, name=body["name"])
        return Response(rendering.show_messages(session.customer, [reply], self.token)[0], status=201)


class SeenView(SessionRoute):
    roles = {"POST": {Role.CUSTOMER}}

    @extend_schema(
        summary="Say that messages read with `peek` have now been shown",
        request=serializers.SeenSerializer,
        responses={204: None},
    )
    def post(self, request: Request, session_id: str) -> Response:
        unread.mark_seen(self.session_for(session_id), self.valid(serializers.SeenSerializer)["up_to"])
        return Response(status=204)


class UnhelpfulView(SessionRoute):
    roles = {"POST": {Role.CUSTOMER}, "DELETE": {Role.CUSTOMER}}

    @extend_schema(summary="Say that a reply did not help", request=None, responses=serializers.MessageSerializer)
    def post(self, request: Request, session_id: str, message_id: int) -> Response:
        return self.mark(session_id, message_id, unhelpful=True)

    @extend_schema(summary="Take that back", responses={200: serializers.MessageSerializer})
    def delete(self, request: Request, session_id: str, message_id: int) -> Response:
        return self.mark(session_id, message_id, unhelpful=False)

    def mark(self, session_id: str, message_id: int, *, unhelpful: bool) -> Response:
        session = self.session_for(session_id)
        self.throttle("feedback")
        if (reply := feedback.set_unhelpful(session, message_id, unhelpful=unhelpful)) is None:
            raise NotFound("This session has no such reply of the assistant's.")
        queue.enqueue("chat.console.tasks.digest_chat", session.pk, customer_id=session.customer_id)
        return Response(rendering.show_messages(session.customer, [reply], self.token)[0])


class EventStreamRenderer(JSONRenderer):
    """Lets `Accept: text/event-stream` through. Only errors are rendered, as JSON."""

    media_type, format = "text/event-stream", "events"


class EventsView(SessionRoute):
    roles = {"GET": PARTICIPANTS}
    renderer_classes = [JSONRenderer, EventStreamRenderer]

    @extend_schema(
        summary="Server-sent events: `message`, `session` and `draft`",
        parameters=[OpenApiParameter("Last-Event-ID", int, OpenApiParameter.HEADER), serializers.PeekSerializer],
        responses={(200, "text/event-stream"): str},
    )
    def get(self, request: Request, session_id: str) -> HttpResponse:
        session = self.session_for(session_id)
        after = self.valid(serializers.AfterSerializer, {"after": request.headers.get("Last-Event-ID") or 0})["after"]
        self.throttle("streams")
        stream = Stream(str(session.pk), self.token.pk, after, self.counts_as_seen())
        request.META.get("asgi.scope", {})[SCOPE_KEY] = stream
        return HttpResponse(content_type="text/event-stream")


class CloseView(SessionRoute):
    roles = {"POST": PARTICIPANTS}

    @extend_schema(summary="End a session", request=None, responses=serializers.SessionSerializer)
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        lifecycle.close_session(session)
        return Response(rendering.show_session(session))


class RatingView(SessionRoute):
    roles = {"POST": {Role.CUSTOMER}}

    @extend_schema(summary="Rate a chat", request=serializers.RatingSerializer, responses=serializers.SessionSerializer)
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        lifecycle.rate(session, self.valid(serializers.RatingSerializer)["rating"])
        queue.enqueue("chat.console.tasks.digest_chat", session.pk, customer_id=session.customer_id)
        return Response(rendering.show_session(session))


class HandBackView(SessionRoute):
    roles = {"POST": PARTICIPANTS}

    @extend_schema(summary="Go back to the assistant", request=None, responses=serializers.SessionSerializer)
    def post(self, request: Request, session_id: str) -> Response:
        session = self.session_for(session_id)
        handoff.hand_back(session)
        return Response(rendering.show_session(session))
