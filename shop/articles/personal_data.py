from customers.holdings import impersonal
from shop.articles.models import Article, Passage

impersonal(Article, Passage)
