"""Upload an order file, see what it would store, then store it.

The file is never kept between the two steps: the page stays put and sends it again (static/shop/upload.js).
"""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from shop.admin.base import RecordAdmin
from shop.importing.options import Options, read_currency, read_statuses, read_time_zone
from shop.importing.problems import Unreadable
from shop.importing.run import Report, import_orders
from shop.models import Order

LEAVE_OUT = "-"
FLAG = re.compile(r" ?[(（]--[^)）]*[)）]")
FIELDS = {
    "id": _("Order number"),
    "placed_at": _("Placed"),
    "total": _("Total"),
    "status": _("Status"),
    "currency": _("Currency"),
    "customer_id": _("Customer id"),
    "email": _("E-mail"),
    "phone": _("Phone"),
    "delivered_at": _("Delivered on"),
    "carrier": _("Carrier"),
    "tracking_number": _("Tracking number"),
    "item_name": _("Item name"),
    "item_quantity": _("Item quantity"),
    "item_price": _("Item price"),
    "item_options": _("Item options"),
    "address": _("Address"),
    "address_2": _("Address, second line"),
    "city": _("City"),
    "region": _("Province or state"),
    "postcode": _("Postcode"),
    "country": _("Country"),
}
FROM_FILE = ("", _("As the file shows"))
DATE_ORDERS = [FROM_FILE, ("dmy", _("Day first")), ("mdy", _("Month first")), ("ymd", _("Year first"))]


class UploadForm(forms.Form):
    file = forms.FileField()
    skip_invalid = forms.BooleanField(required=False)
    date_order = forms.ChoiceField(label=_("Date order"), choices=DATE_ORDERS, required=False)
    decimal = forms.ChoiceField(
        label=_("Decimal mark"), choices=[FROM_FILE, (".", "1,299.50"), (",", "1.299,50")], required=False
    )
    currency = forms.CharField(label=_("Currency"), required=False, help_text=_("Such as CNY, if the file names none."))
    time_zone = forms.CharField(label=_("Time zone"), required=False, help_text=_("Such as Asia/Shanghai."))
    statuses = forms.CharField(
        label=_("Status words"), required=False, help_text=_("Such as packed=pending; sent=shipped")
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        for field in self.choices():
            field.field.widget.attrs["class"] = "rg-input"

    def choices(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in ("file", "skip_invalid")]

    def options(self) -> Options:
        given = self.cleaned_data
        chosen = {name: self.data.get(f"column-{name}") for name in FIELDS}
        return Options(
            columns={name: "" if column == LEAVE_OUT else column for name, column in chosen.items() if column},
            statuses=read_statuses(given["statuses"].replace("；", ";").split(";")),
            currency=read_currency(given["currency"]),
            time_zone=read_time_zone(given["time_zone"]),
            date_order=given["date_order"],
            decimal=given["decimal"],
            skip_invalid=given["skip_invalid"],
            dry_run=self.data.get("step") != "store",
        )


def page(model_admin: RecordAdmin, request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm("shop.import_orders"):
        raise PermissionDenied
    if request.method != "POST":
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return model_admin.page(request, "upload", title=_("Import orders"), form=UploadForm(), limit=limit)
    form = UploadForm(request.POST, request.FILES)
    report = _run(form, request)
    _drop_flags(report)
    return model_admin.page(
        request,
        "upload_report",
        form=form,
        report=report,
        sample=[(order, Order.Status(order.status).label) for order in report.sample],
        mapping=[
            {"name": name, "label": label, "chosen": form.data.get(f"column-{name}"), "found": report.columns.get(name)}
            for name, label in FIELDS.items()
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
        return import_orders(form.cleaned_data["file"].file, form.options(), actor=request.user)
    except Unreadable as error:
        return Report(refusal=str(error))
