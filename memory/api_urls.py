from django.urls import path

from memory.api import MemoriesView, MemoryView

urlpatterns = [
    path("customers/<str:customer>/memories", MemoriesView.as_view()),
    path("customers/<str:customer>/memories/<int:id>", MemoryView.as_view()),
]
