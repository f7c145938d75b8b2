"""What an article needs to be found. Its words can be at once; its vectors follow in the background."""

from language.lexical import language_of
from shop.articles import passages
from shop.articles.models import Article, Passage
from shop.articles.tasks import embed_passages


def complete(article: Article) -> None:
    article.body = article.body.replace("\r\n", "\n")  # As browsers send it.
    article.language = article.language or language_of(f"{article.title}\n{article.body}") or "en"


def add_passages(articles: list[Article]) -> None:
    if searched := [article for article in articles if article.published and article.body.strip()]:
        Passage.objects.bulk_create(
            Passage(article=article, text=text) for article in searched for text in ["", *passages.split(article.body)]
        )
        embed_passages.enqueue()
