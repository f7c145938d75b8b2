from django.urls import path

from memory.api import MemoriesView, MemoryView

urlpatterns = [
    path("customers/<path:customer>/memories", MemoriesView.as_view()),
    path("customers/<path:customer>/memories/<int:id>", MemoryView.as_view()),
]
