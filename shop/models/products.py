import uuid
from decimal import Decimal

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from pgvector.django import VectorField

DESCRIPTION_LENGTH = 20_000


class Product(models.Model):
    """Save one through `shop.catalogue.products`, which keeps search up to date."""

    external_id = models.CharField(_("product id"), max_length=255, unique=True)
    name = models.CharField(_("name"), max_length=500)
    description = models.TextField(_("description"), max_length=DESCRIPTION_LENGTH, blank=True)
    # {"material": "wool"}
    attributes = models.JSONField(_("attributes"), default=dict, blank=True)
    currency = models.CharField(
        _("currency"), max_length=3, validators=[RegexValidator("^[A-Z]{3}$", _("Use a code such as USD or CNY."))]
    )
    published = models.BooleanField(
        _("on sale"), default=True, help_text=_("The assistant knows only the products that are on sale.")
    )
    # It came from the back end, so it goes off sale when the back end no longer lists it.
    synced = models.BooleanField(default=False, editable=False)
    # Search terms, with spaces between. Splitting a whole catalogue into words would take each process many seconds.
    name_terms = models.TextField(blank=True, editable=False)
    terms = models.TextField(blank=True, editable=False)
    vector = VectorField(null=True, editable=False)
    vector_model = models.CharField(max_length=300, blank=True, editable=False)

    class Meta:
        verbose_name = _("product")
        verbose_name_plural = _("products")

    def __str__(self) -> str:
        return self.name


class Variant(models.Model):
    product = models.ForeignKey(Product, models.CASCADE, related_name="variants")
    sku = models.CharField(_("SKU"), max_length=255, blank=True, db_index=True)
    # {"size": "42"}
    options = models.JSONField(_("options"), default=dict, blank=True)
    price = models.DecimalField(_("price"), max_digits=14, decimal_places=2, validators=[MinValueValidator(Decimal(0))])
    # None: the shop does not count it.
    stock = models.PositiveIntegerField(_("stock"), null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("variant")
        verbose_name_plural = _("variants")

    def __str__(self) -> str:
        return " / ".join(self.options.values()) or self.sku


class CatalogueVersion(models.Model):
    """One row, whose values change whenever each process must read its search index again."""

    words = models.UUIDField(default=uuid.uuid4)
    vectors = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return str(self.words)
