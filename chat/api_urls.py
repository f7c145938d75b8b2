from django.urls import path

from chat.api import uploads, views, withdrawals

urlpatterns = [
    path("sessions", views.SessionsView.as_view()),
    path("sessions/<str:session_id>", views.SessionView.as_view()),
    path("sessions/<str:session_id>/messages", views.MessagesView.as_view()),
    path("sessions/<str:session_id>/messages/<int:message_id>/unhelpful", views.UnhelpfulView.as_view()),
    path("sessions/<str:session_id>/replies", views.RepliesView.as_view()),
    path("sessions/<str:session_id>/seen", views.SeenView.as_view()),
    path("sessions/<str:session_id>/photos", uploads.PhotosView.as_view()),
    path("photos/<int:photo_id>", uploads.PhotoView.as_view()),
    path("sessions/<str:session_id>/events", views.EventsView.as_view()),
    path("sessions/<str:session_id>/close", views.CloseView.as_view()),
    path("sessions/<str:session_id>/rating", views.RatingView.as_view()),
    path("sessions/<str:session_id>/hand-back", views.HandBackView.as_view()),
    path("tickets/<int:ticket_id>/withdrawal", withdrawals.WithdrawalView.as_view()),
]
