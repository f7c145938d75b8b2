from typing import Any

from django.db import transaction
from django.db.models.signals import post_save, pre_save
from django.dispatch import receiver

from shop.articles import indexing
from shop.articles.models import Article


@receiver(pre_save, sender=Article)
def complete(instance: Article, **signal: Any) -> None:
    indexing.complete(instance)


@receiver(post_save, sender=Article)
@transaction.atomic
def index_again(instance: Article, **signal: Any) -> None:
    instance.passages.all().delete()
    indexing.add_passages([instance])
