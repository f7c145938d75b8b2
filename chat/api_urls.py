from django.urls import path

from chat.api import views

urlpatterns = [
    path("sessions", views.SessionsView.as_view()),
    path("sessions/<str:session_id>", views.SessionView.as_view()),
    path("sessions/<str:session_id>/messages", views.MessagesView.as_view()),
    path("sessions/<str:session_id>/events", views.EventsView.as_view()),
    path("sessions/<str:session_id>/close", views.CloseView.as_view()),
    path("sessions/<str:session_id>/rating", views.RatingView.as_view()),
    path("sessions/<str:session_id>/hand-back", views.HandBackView.as_view()),
]
