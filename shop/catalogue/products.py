"""Store the products that the shop sends, and keep their search terms in step."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from django.db import transaction

from jobs.queue import enqueue
from language import lexical
from shop.catalogue import index
from shop.models import Product, Variant
from shop.records import ProductRecord, VariantRecord

BATCH = 200
FIELDS = ["name", "description", "attributes", "currency", "published", "synced", "name_terms", "terms", "vector_model"]
# The end of a long description is mostly care labels and shipping terms.
SEARCHED_CHARACTERS = 1500


def upsert(records: Iterable[ProductRecord], *, synced: bool = False) -> Counter[str]:
    """Insert or update, a batch to a transaction. Counts "created", "updated" and "unchanged"."""
    counts: Counter[str] = Counter()
    remaining = iter(records)
    while batch := {record.external_id: record for record in islice(remaining, BATCH)}:
        with transaction.atomic():
            counts += _store(batch, synced)
    return counts


def reindex(product: Product) -> None:
    """After the admin has saved a product and its variants."""
    _set_terms(product, _records(Variant.objects.filter(product=product)))
    product.save(update_fields=["name_terms", "terms", "vector_model"])
    words_changed()


@transaction.atomic
def take_off_sale(external_id: str) -> None:
    if Product.objects.filter(external_id=external_id, published=True).update(published=False):
        words_changed()


def words_changed() -> None:
    """The new words can be found at once; their vectors follow in the background."""
    index.expire("words")
    enqueue("shop.embed_products")


def price_range(variants: Iterable[Variant | VariantRecord]) -> str:
    prices = sorted(variant.price for variant in variants)
    return "–".join(dict.fromkeys(f"{price:.2f}" for price in prices[:1] + prices[-1:]))


def _store(batch: dict[str, ProductRecord], synced: bool) -> Counter[str]:
    found = Product.objects.select_for_update().defer("vector").filter(external_id__in=batch).order_by("pk")
    stored = {product.external_id: product for product in found}
    variants = defaultdict(list)
    for variant in Variant.objects.filter(product__in=stored.values()):
        variants[variant.product_id].append(variant)
    changed, restocked, reworded = [], [], False
    for external_id, record in batch.items():
        old = stored.get(external_id)
        product = _merged(record, old, synced)
        other_variants = old is None or _records(variants[old.pk]) != list(record.variants)
        if other_variants or _values(product) != _values(old):
            _set_terms(product, record.variants)
            reworded |= old is None or _searched(product) != _searched(old)
            changed.append(product)
            restocked += [product] * other_variants
    Product.objects.bulk_create(changed, update_conflicts=True, unique_fields=["external_id"], update_fields=FIELDS)
    Variant.objects.filter(product__in=restocked).delete()
    Variant.objects.bulk_create(
        Variant(product=product, **vars(variant))
        for product in restocked
        for variant in batch[product.external_id].variants
    )
    if reworded:
        words_changed()
    created = len(batch) - len(stored)
    return Counter(created=created, updated=len(changed) - created, unchanged=len(batch) - len(changed))


def _merged(record: ProductRecord, old: Product | None, synced: bool) -> Product:
    product = Product(external_id=record.external_id, **_values(old))
    product.synced |= synced
    for name in ("name", "description", "attributes", "currency", "published"):
        if (value := getattr(record, name)) is not None:
            setattr(product, name, value)
    return product


def _values(product: Product | None) -> dict[str, Any]:
    return {name: getattr(product, name) for name in FIELDS} if product else {}


def _searched(product: Product) -> tuple[object, ...]:
    return product.name, product.terms, product.published


def _records(variants: Iterable[Variant]) -> list[VariantRecord]:
    return [VariantRecord(each.price, each.sku, each.options, each.stock) for each in variants]


def _set_terms(product: Product, variants: Sequence[VariantRecord]) -> None:
    options = sorted({value for variant in variants for value in variant.options.values()})
    texts = [product.name, *sorted(product.attributes.values()), *options, product.description[:SEARCHED_CHARACTERS]]
    terms = " ".join(dict.fromkeys(lexical.terms("\n".join(texts))))
    if terms != product.terms:
        product.terms, product.vector_model = terms, ""
    product.name_terms = " ".join(dict.fromkeys(lexical.terms(product.name)))
