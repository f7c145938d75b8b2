from typing import Any

from django.db import transaction
from django.db.models.signals import post_save, pre_save
from django.dispatch import receiver

from language.lexical import language_of
from shop.articles import passages
from shop.articles.models import Article, Passage
from shop.articles.tasks import embed_passages


@receiver(pre_save, sender=Article)
def complete(instance: Article, **signal: Any) -> None:
    instance.body = instance.body.replace("\r\n", "\n")  # As browsers send it.
    instance.language = instance.language or language_of(f"{instance.title}\n{instance.body}") or "en"


@receiver(post_save, sender=Article)
@transaction.atomic
def index_again(instance: Article, **signal: Any) -> None:
    """The new words can be found at once; their vectors follow in the background."""
    instance.passages.all().delete()
    if instance.published and instance.body.strip():
        Passage.objects.bulk_create(
            Passage(article=instance, text=text) for text in ["", *passages.split(instance.body)]
        )
        embed_passages.enqueue()
