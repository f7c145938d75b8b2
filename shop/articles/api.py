from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from customers.api import RoleView
from customers.models import Role
from shop.articles.models import Article


class ArticleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Article
        fields = ["id", "title", "body", "language", "updated_at"]


class ArticleView(RoleView):
    roles = {"GET": {Role.CUSTOMER, Role.SERVICE, Role.SUPPORT}}

    @extend_schema(summary="Read a help article that a reply cites", responses=ArticleSerializer)
    def get(self, request: Request, id: int) -> Response:
        if (article := Article.objects.filter(pk=id, published=True).first()) is None:
            raise NotFound("No such article.")
        return Response(ArticleSerializer(article).data)
