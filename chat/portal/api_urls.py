from django.urls import path

from chat.portal.api import InvitationView

urlpatterns = [path("customers/<path:customer>/invitation", InvitationView.as_view())]
