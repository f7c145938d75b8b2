"""WooCommerce's orders and products, as its API gives them."""

from dataclasses import replace
from datetime import UTC
from decimal import Decimal
from typing import Annotated, Any

from django.conf import settings
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from shop.backends import ShopRefused
from shop.backends.woocommerce.client import Modified
from shop.importing.cells import clean, without_markup
from shop.importing.conventions import Conventions
from shop.importing.documents import entry_of
from shop.importing.import_options import Options, read_statuses
from shop.importing.layouts import Columns
from shop.importing.order_reader import OrderReader
from shop.importing.problems import Problem, Unreadable
from shop.importing.reading import Staged
from shop.importing.report import Report
from shop.items import cents
from shop.models.products import DESCRIPTION_LENGTH
from shop.records import MAX_STOCK, OrderRecord, ProductRecord, VariantRecord

Money = Annotated[Decimal, BeforeValidator(lambda text: text or 0)]  # It writes "" for nothing.
Price = Annotated[Annotated[Decimal, Field(ge=0, lt=10**11)] | None, BeforeValidator(lambda x: None if x == "" else x)]


class Tax(BaseModel):
    id: int
    total: Money = Decimal()


class Meta(BaseModel):
    key: str = ""
    value: Any = None


class RemoteLine(BaseModel):
    """An item, a shipping charge or a fee. In a refund the figures are negative."""

    id: int = 0
    quantity: Decimal = Decimal()
    total: Money = Decimal()
    taxes: list[Tax] = []
    meta_data: list[Meta] = []


class Lines(BaseModel):
    line_items: list[RemoteLine] = []
    shipping_lines: list[RemoteLine] = []
    fee_lines: list[RemoteLine] = []

    @property
    def charges(self) -> list[RemoteLine]:
        return self.shipping_lines + self.fee_lines


class Refund(BaseModel):
    reason: str | None = ""
    total: Decimal


class RemoteOrder(Modified, Lines):
    """What the connector needs of an order, besides its record."""

    status: str
    total: Decimal
    total_tax: Money = Decimal()
    date_paid_gmt: str | None = None
    refunds: list[Refund] = []

    @property
    def repaid(self) -> Decimal:
        return -sum((refund.total for refund in self.refunds), Decimal())

    @property
    def would_be_repriced(self) -> bool:
        """Saving an address makes WooCommerce work out tax and total again, even for a paid order."""
        return bool(self.total_tax) or self.total != sum(line.total for line in self.line_items + self.charges)


class Attribute(BaseModel):
    name: str
    option: str = ""  # a variation's
    options: list[str] = []  # a product's
    variation: bool = False


class Named(BaseModel):
    name: str


class RemoteVariant(BaseModel):
    status: str = "publish"
    sku: str | None = ""
    price: Price = None
    stock_quantity: Decimal | None = None
    stock_status: str = "instock"
    attributes: list[Attribute] = []

    def record(self, price: Decimal) -> VariantRecord:
        counted = min(int(self.stock_quantity or 0), MAX_STOCK)
        stock = 0 if self.stock_status == "outofstock" else counted if counted > 0 else None
        options = {_text(each.name): _text(each.option) for each in self.attributes if each.option}
        return VariantRecord(cents(price), clean(self.sku or "")[:255], options, stock)


class RemoteProduct(Modified, RemoteVariant):
    name: str
    type: str = "simple"
    description: str = ""
    short_description: str = ""
    categories: list[Named] = []


def read_order(document: Any) -> OrderRecord | None:
    """Read as an exported file would be. None for a draft; raises `ShopRefused` for an order that makes no sense."""
    try:
        options = Options(statuses=read_statuses(settings.WOOCOMMERCE_STATUSES.split(",")), decimal=".")
        columns, entry = Columns(OrderReader.LAYOUTS.known["woocommerce"], {}), entry_of(document, OrderReader.SHAPE)
        staged = Staged(entry.row, [columns.pick(line.headers, line.cells) for line in entry.lines], entry.fault)
        record = OrderReader(columns, Conventions(options, long_ids_intact=True), Report()).read([staged])
        remote = RemoteOrder.model_validate(document)
    except Problem as problem:
        remedy = " Add it to WOOCOMMERCE_STATUSES." if problem.column == "status" else ""
        raise ShopRefused(f"The order's {problem.column or 'content'} cannot be read.{remedy}") from None
    except ValidationError as error:
        raise ShopRefused(f"The order's {error.errors()[0]['loc'][0]} cannot be read.") from None
    except Unreadable as error:
        raise ShopRefused(str(error)) from None
    if record is None:
        return None
    repaid = min(cents(remote.repaid), record.total)
    return replace(record, repaid=repaid, address_needs_staff=remote.would_be_repriced)


def read_product(product: RemoteProduct, variants: list[RemoteVariant], currency: str) -> ProductRecord:
    """One with no price, such as a group of products, cannot be bought."""
    priced = [each.record(each.price) for each in variants if each.price is not None and each.status == "publish"]
    attributes = {"category": ", ".join(each.name for each in product.categories)}
    attributes |= {each.name: ", ".join(each.options) for each in product.attributes if not each.variation}
    texts = dict.fromkeys(clean(without_markup(text)) for text in (product.short_description, product.description))
    return ProductRecord(
        external_id=str(product.id),
        name=_text(product.name),
        currency=currency,
        variants=tuple(priced),
        description=" ".join(texts).strip()[:DESCRIPTION_LENGTH],
        attributes={_text(name): _text(value) for name, value in attributes.items() if value},
        published=product.status == "publish" and product.type != "grouped" and bool(priced),
        remote_modified_at=product.date_modified_gmt.replace(tzinfo=UTC),
    )


def _text(text: str) -> str:
    return (clean(without_markup(text)) or text.strip("\0 "))[:500]
