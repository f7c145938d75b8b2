from shop.catalogue.products import price_range
from shop.importing.command import ImportCommand
from shop.importing.product_reader import ProductReader
from shop.records import ProductRecord


class Command(ImportCommand):
    help = "Load products from a CSV, XLSX or JSON file. If any product is invalid, nothing is stored."
    reader = ProductReader

    def line_for(self, product: ProductRecord) -> str:
        prices = f"{price_range(product.variants)} {product.currency}"
        state = "" if product.published else "  not on sale"
        return f"{product.external_id}  {product.name}  {prices}  variants: {len(product.variants)}{state}"
