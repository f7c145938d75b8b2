"""Turn the rows of one product into a record. Each row is a variant, or WooCommerce's row for the product itself."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from decimal import Decimal
from functools import cached_property, partial

from django.utils import timezone
from django.utils.translation import gettext as _

from shop.catalogue import products
from shop.importing import amounts, cells
from shop.importing.cells import Cell, key
from shop.importing.documents import Shape
from shop.importing.layouts import Fields, Layouts
from shop.importing.problems import BadValue, Problem, Unreadable, quoted
from shop.importing.reading import Reader, Rows, Staged, read_pairs, values_of
from shop.models import Order, Product
from shop.models.products import DESCRIPTION_LENGTH
from shop.records import MAX_PAIRS, MAX_STOCK, MAX_VARIANTS, ProductRecord, VariantRecord

LAYOUTS = Layouts("product_layouts.toml")
TRUTH = {key(word): answer == "yes" for answer, words in LAYOUTS.data["words"].items() for word in words}
short_text = partial(cells.read_text, longest=500)
read_id = partial(cells.read_id, longest=255)


class ProductReader(Reader):
    NOUN = "products"
    LAYOUTS = LAYOUTS
    SHAPE = Shape(("products", "results", "data"), "product", ("variants",))
    REQUIRED = ("name", "price")
    ANCHORS = {"id", "name", "price"}
    MOST_ROWS = MAX_VARIANTS

    @cached_property
    def parents(self) -> dict[str, str]:
        """A variation names its parent by SKU or as id:44. Here are the SKUs of the ids read so far."""
        return {}

    @cached_property
    def shop_currency(self) -> str:
        """Shopify's and WooCommerce's files name none. If the shop has only ever used one, it is that one."""
        used = {*Product.objects.values_list("currency", flat=True).distinct()[:2]}
        used |= {*Order.objects.order_by().values_list("currency", flat=True).distinct()[:2]}
        if len(used) != 1:
            return ""
        self.report.note(
            _("Prices that name no currency are in %s, like the rest of the shop (--currency).") % min(used)
        )
        return min(used)

    def review_columns(self) -> None:
        if self.layout.id != "other" and not (
            self.options.currency or "currency" in self.columns.used or self.shop_currency
        ):
            raise Unreadable(_("The currency is not given. Say which it is (--currency)."))
        if "id" not in self.columns.used:
            self.report.note(_("No column holds an id, so rows with the same name are one product."))
        if not {"stock", "in_stock"} & self.columns.used.keys():
            self.report.note(_("No column holds the stock, so everything counts as available."))

    def group_key(self, fields: Fields) -> str:
        if self.layout.id != "woocommerce":
            return read_id(fields["id" if "id" in self.columns.used else "name"][1])
        if _is_variation(fields):
            parent = read_id(fields["parent"][1])
            return self.parents.get(parent, parent)
        number = f"id:{read_id(fields['id'][1])}" if "id" in fields else ""
        self.parents[number] = read_id(fields["sku"][1]) if "sku" in fields or not number else number
        return self.parents[number]

    def store(self, records: Iterable[ProductRecord]) -> Counter[str]:
        return products.upsert(records)

    def read(self, entries: Sequence[Staged]) -> ProductRecord | None:
        rows = self._rows(entries)
        own = [row for row in rows if not _is_variation(row[1])]
        if not own:
            raise self._problem(rows, "parent", _("This variation's product is not in the file. Add its row above."))
        name = cells.without_markup(self._required(own, "name", short_text))
        variants = self._variants(rows, own)
        if not variants:
            self.report.note(_("Products with no price of their own, such as groups, were left out."))
            return None
        if "id" in self.columns.used:
            external_id = self._required(own, "id" if self.layout.id != "woocommerce" else _id_field(own), read_id)
        else:
            external_id = self._required(own, "name", read_id)
        texts = [self._one(own, part, str) or "" for part in ("summary", "description")]
        description = cells.without_markup(" ".join(dict.fromkeys(texts)))[:DESCRIPTION_LENGTH]
        return ProductRecord(
            external_id=external_id,
            name=name,
            currency=self._currency(rows, "price", lambda: self.shop_currency),
            variants=variants,
            description=description if {"summary", "description"} & self.columns.used.keys() else None,
            attributes=self._attributes(own, variants) or None,
            published=self._one(own, "published", _truth) is not False,
        )

    def _variants(self, rows: Rows, own: Rows) -> tuple[VariantRecord, ...]:
        found: dict[object, tuple[int, VariantRecord]] = {}
        for row in rows:
            if variant := self._variant([row], own):
                identity = (variant.sku, tuple(sorted(variant.options.items())))
                first_row, first = found.setdefault(identity, (row[0], variant))
                if first != variant:
                    message = _("Row %s has the same options and SKU, with another price or stock. Tell them apart.")
                    raise Problem(row[0], "", message % first_row)
        return tuple(variant for _row, variant in found.values())

    def _variant(self, row: Rows, own: Rows) -> VariantRecord | None:
        fields = row[0][1]
        if self.layout.id == "woocommerce":
            disabled = _is_variation(fields) and self._one(row, "published", _truth) is False
            if disabled or "price" not in fields or _types(fields) & {"variable", "grouped"}:
                return None
            options = self._numbered(row, row) if _is_variation(fields) else {}
        elif self.layout.id == "shopify" and not {"price", "sku", "value.1"} & fields.keys():
            return None  # A row for one more picture.
        else:
            options = self._numbered(own, row)
        options |= (self._one(row, "options", read_pairs) or {}) | self._named(row, "option.")
        return VariantRecord(
            price=self._price(row),
            sku=self._one(row, "sku", read_id) or "",
            options={} if options == {"Title": "Default Title"} else options,
            stock=self._stock(row),
        )

    def _price(self, row: Rows) -> Decimal:
        regular, sale = self._required(row, "price", self._money), self._one(row, "sale_price", self._money)
        start, end = (self._one(row, name, self._moment) for name in ("sale_from", "sale_until"))
        if end and end.astimezone(self.zone).hour == end.astimezone(self.zone).minute == 0:
            end += timedelta(days=1)  # A sale runs through its last day.
        now = timezone.now()
        return sale if sale is not None and (start or now) <= now <= (end or now) else regular

    def _stock(self, row: Rows) -> int | None:
        """None where the shop does not count, or sells on at zero."""
        fields = row[0][1]
        availability = self._one(row, "in_stock", lambda cell: key(str(cell)) == "backorder" or _truth(cell))
        if availability is False:
            return 0
        if "tracker" in self.columns.used and "tracker" not in fields:
            return None
        stock = self._one(row, "stock", self._count)
        backorders = self._one(row, "backorders", _truth)
        return None if (availability or backorders) and not stock else stock

    def _count(self, cell: Cell) -> int | None:
        if key(str(cell)) == "parent":
            return None
        count = amounts.read_signed(cell, self.conventions.decimal_marks)
        if count != int(count) or count > MAX_STOCK:
            raise BadValue(_("%s is not a whole number of items. Correct the cell.") % quoted(cell))
        return max(int(count), 0)

    def _attributes(self, own: Rows, variants: Sequence[VariantRecord]) -> dict[str, str]:
        found = (self._one(own, "attributes", read_pairs) or {}) | self._named(own, "attribute.")
        if self.layout.id == "woocommerce":
            found |= self._numbered(own, own)
        chosen = {key(name) for variant in variants for name in variant.options}
        kept = {name: value for name, value in found.items() if key(name) not in chosen}
        if len(kept) > MAX_PAIRS:
            raise Problem(own[0][0], "", _("This product has more than %s attributes. Leave some out.") % MAX_PAIRS)
        return kept

    def _named(self, rows: Rows, start: str) -> dict[str, str]:
        """From fields such as attribute.material. Where the variants differ, the product has all their values."""
        names = dict.fromkeys(name for _row, fields in rows for name in fields if name.startswith(start))
        return {name.removeprefix(start): ", ".join(values_of(rows, name, _brief))[:500] for name in names}

    def _numbered(self, naming: Rows, rows: Rows) -> dict[str, str]:
        """From pairs of columns such as Option1 Name and Option1 Value. Shopify gives the names only once."""
        return {
            self._required(naming, f"name.{number}", short_text): value.replace("\\,", ",")
            for number, value in sorted(self._named(rows, "value.").items())
        }


def _types(fields: Fields) -> set[str]:
    return set(re.findall("[a-z]+", str(fields["type"][1]).lower())) if "type" in fields else set()


def _is_variation(fields: Fields) -> bool:
    return "variation" in _types(fields)


def _id_field(own: Rows) -> str:
    """A file made for WooCommerce's importer leaves the ids of new products empty."""
    return "sku" if "id" not in own[0][1] and "sku" in own[0][1] else "id"


def _brief(cell: Cell) -> str:
    return cells.read_text(cell, 100_000)[:500]


def _truth(cell: Cell) -> bool:
    word = str(cell).removesuffix(".0")
    if word == "-1":  # WooCommerce's draft
        return False
    if (answer := TRUTH.get(key(word))) is None:
        raise BadValue(_("%s is neither yes nor no. Correct the cell, or leave the column out.") % quoted(cell))
    return answer
