"""What only `serve --demo` has: a storefront, a stand-in for its sign-in, and a look inside the current chat."""

from datetime import timedelta

import jwt
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api import rendering
from chat.api.views import SessionRoute
from chat.portal import signing_in
from chat.portal.pages import use_asked_language
from chat.traces.models import Trace
from customers.models import Role
from memory import facts
from shop import demo


def _only_in_the_demo() -> None:
    if not settings.DEMO:
        raise Http404


def storefront(request: HttpRequest) -> HttpResponse:
    _only_in_the_demo()
    use_asked_language(request)
    return render(request, "portal/storefront.html", {"people": demo.CUSTOMERS})


@never_cache
def shop_jwt(request: HttpRequest, customer: str) -> JsonResponse:
    """What a real shop's back end does for a customer whom it has signed in."""
    _only_in_the_demo()
    person = next((each for each in demo.CUSTOMERS if each.external_id == customer), None)
    if person is None:
        raise Http404
    expires = timezone.now() + timedelta(minutes=5)
    claims = {"sub": person.external_id, "name": person.name, "aud": signing_in.AUDIENCE, "exp": expires}
    return JsonResponse({"jwt": jwt.encode(claims, signing_in.shop_secret(), "HS256")})


class Inside(SessionRoute):
    schema = None
    roles = {"GET": {Role.CUSTOMER}}

    def get(self, request: Request, session_id: str) -> Response:
        _only_in_the_demo()
        session = self.session_for(session_id)
        language = "zh" if request.LANGUAGE_CODE.startswith("zh") else "en"
        trace = Trace.objects.filter(session=session).order_by("pk").last()
        return Response(
            {
                "session": rendering.show_summary(session)
                | {"messages": session.messages.count(), "mood": session.mood},
                "state": rendering.show_state(session),
                "memory": [
                    [facts.label(fact.key, language), fact.value] for fact in facts.current(session.customer, session)
                ],
                "context": trace and {"tokens": trace.tokens, "budget": trace.budget, "blocks": trace.blocks},
                "commands": trace.commands if trace else [],
            }
        )
