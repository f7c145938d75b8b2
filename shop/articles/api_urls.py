from django.urls import path

from shop.articles.api import ArticleView

urlpatterns = [path("articles/<int:id>", ArticleView.as_view())]
