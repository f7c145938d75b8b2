"""Upload a file of orders or products, see what it would store, then store it.

The file is never kept between the two steps: the page stays put and sends it again (static/shop/upload.js).
"""

import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.admin import ModelAdmin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from shop.admin.base import render
from shop.catalogue.products import price_range
from shop.importing.import_options import Options, read_currency, read_statuses, read_time_zone
from shop.importing.order_reader import OrderReader
from shop.importing.problems import Unreadable
from shop.importing.product_reader import ProductReader
from shop.importing.reading import Reader
from shop.importing.report import Report
from shop.importing.run import import_file
from shop.models import Order

LEAVE_OUT = "-"
FLAG = re.compile(r" ?[(（]--[^)）]*[)）]")
ORDER_FIELDS = {
    "id": _("Order number"),
    "placed_at": _("Placed"),
    "total": _("Total"),
    "status": _("Status"),
    "currency": _("Currency"),
    "customer_id": _("Customer id"),
    "customer_name": _("Customer name"),
    "email": _("E-mail"),
    "phone": _("Phone"),
    "delivered_at": _("Delivered on"),
    "estimated_delivery": _("Expected on"),
    "repaid": _("Refunded amount"),
    "carrier": _("Carrier"),
    "tracking_number": _("Tracking number"),
    "item_name": _("Item name"),
    "item_quantity": _("Item quantity"),
    "item_price": _("Item price"),
    "item_sku": _("Item SKU"),
    "item_options": _("Item options"),
    "address": _("Address"),
    "address_2": _("Address, second line"),
    "city": _("City"),
    "region": _("Province or state"),
    "postcode": _("Postcode"),
    "country": _("Country"),
}
PRODUCT_FIELDS = {
    "id": _("Product id"),
    "name": _("Product name"),
    "description": _("Description"),
    "attributes": _("Attributes"),
    "published": _("On sale"),
    "sku": _("SKU"),
    "options": _("Options"),
    "price": _("Price"),
    "currency": _("Currency"),
    "stock": _("Stock"),
}
FROM_FILE = ("", _("As the file shows"))
DATE_ORDERS = [FROM_FILE, ("dmy", _("Day first")), ("mdy", _("Month first")), ("ymd", _("Year first"))]


@dataclass(frozen=True)
class Upload:
    reader: type[Reader]
    fields: dict[str, Any]
    permissions: tuple[str, ...]
    title: Any


ORDERS = Upload(OrderReader, ORDER_FIELDS, ("shop.import_orders",), _("Import orders"))
PRODUCTS = Upload(ProductReader, PRODUCT_FIELDS, ("shop.add_product", "shop.change_product"), _("Import products"))


class UploadForm(forms.Form):
    file = forms.FileField()
    skip_invalid = forms.BooleanField(required=False)
    date_order = forms.ChoiceField(label=_("Date order"), choices=DATE_ORDERS, required=False)
    decimal = forms.ChoiceField(
        label=_("Decimal mark"), choices=[FROM_FILE, (".", "1,299.50"), (",", "1.299,50")], required=False
    )
    currency = forms.CharField(label=_("Currency"), required=False, help_text=_("Such as CNY, if the file names none."))
    time_zone = forms.CharField(label=_("Time zone"), required=False, help_text=_("Such as Asia/Shanghai."))
    encoding = forms.CharField(
        label=_("Encoding"), required=False, help_text=_("Such as gb18030, if text looks garbled.")
    )
    statuses = forms.CharField(
        label=_("Status words"), required=False, help_text=_("Such as packed=pending; sent=shipped")
    )

    def __init__(self, upload: Upload, *args: Any) -> None:
        super().__init__(*args)
        self.upload = upload
        if upload is not ORDERS:
            del self.fields["statuses"]
        for field in self.choices():
            field.field.widget.attrs["class"] = "rg-input"

    def choices(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("file", "skip_invalid")]

    def options(self) -> Options:
        given = self.cleaned_data
        chosen = {name: self.data.get(f"column-{name}") for name in self.upload.fields}
        return Options(
            columns={name: "" if column == LEAVE_OUT else column for name, column in chosen.items() if column},
            statuses=read_statuses(given.get("statuses", "").replace("；", ";").split(";")),
            currency=read_currency(given["currency"]),
            time_zone=read_time_zone(given["time_zone"]),
            encoding=given["encoding"],
            date_order=given["date_order"],
            decimal=given["decimal"],
            skip_invalid=given["skip_invalid"],
            dry_run=self.data.get("step") != "store",
        )


def page(model_admin: ModelAdmin, request: HttpRequest, upload: Upload) -> HttpResponse:
    if not request.user.has_perms(upload.permissions):
        raise PermissionDenied
    of_orders = upload is ORDERS
    if request.method != "POST":
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return render(model_admin, request, "upload", title=upload.title, of_orders=of_orders, limit=limit)
    form = UploadForm(upload, request.POST, request.FILES)
    report = _run(form, request)
    _drop_flags(report)
    return render(
        model_admin,
        request,
        "upload_report",
        form=form,
        report=report,
        of_orders=of_orders,
        sample=[
            (each, Order.Status(each.status).label if of_orders else price_range(each.variants))
            for each in report.sample
        ],
        mapping=[
            {"name": name, "label": label, "chosen": form.data.get(f"column-{name}"), "found": report.columns.get(name)}
            for name, label in upload.fields.items()
        ],
    )


def _drop_flags(report: Report) -> None:
    """A message names the command's flag in brackets. Here there is a form field instead."""
    report.refusal, *report.notes = (FLAG.sub("", text) for text in [report.refusal, *report.notes])
    for problem in report.problems:
        problem.message = FLAG.sub("", problem.message)


def _run(form: UploadForm, request: HttpRequest) -> Report:
    if not form.is_valid():
        return Report(refusal=" ".join(str(error) for errors in form.errors.values() for error in errors))
    try:
        return import_file(form.upload.reader, form.cleaned_data["file"].file, form.options(), actor=request.user)
    except Unreadable as error:
        return Report(refusal=str(error))
