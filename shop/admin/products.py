from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import path
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin, TabularInline
from unfold.decorators import display
from unfold.widgets import UnfoldAdminTextInputWidget

from customers import audit
from shop.admin import upload
from shop.catalogue import products
from shop.importing.problems import BadValue
from shop.importing.reading import read_pairs
from shop.models import Product, Variant
from shop.records import MAX_PAIRS


class PairsField(forms.CharField):
    """A dictionary, typed as "size: M; colour: red"."""

    widget = UnfoldAdminTextInputWidget

    def prepare_value(self, value: Any) -> Any:
        return "; ".join(f"{name}: {text}" for name, text in value.items()) if isinstance(value, dict) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "") != (data or "")

    def clean(self, value: Any) -> dict[str, str]:
        try:
            pairs = read_pairs(super().clean(value))
        except BadValue as error:
            raise forms.ValidationError(str(error)) from None
        if len(pairs) > MAX_PAIRS:
            raise forms.ValidationError(_("Give at most %s.") % MAX_PAIRS)
        return pairs


class PairsForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        """An imported value may itself hold a semicolon, so pairs that were not edited are not read again."""
        for name, field in self.fields.items():
            if isinstance(field, PairsField) and name not in self.changed_data:
                self.cleaned_data[name] = getattr(self.instance, name)
        super().clean()
        return self.cleaned_data


class ProductForm(PairsForm):
    attributes = PairsField(label=_("Attributes"), required=False, help_text=_("Such as material: wool; origin: Peru"))


class VariantForm(PairsForm):
    options = PairsField(label=_("Options"), required=False)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        hints = {"options": _("size: M; colour: red"), "stock": _("not counted")}
        for name, field in self.fields.items():  # A table's heading is no label to a screen reader.
            field.widget.attrs |= {"aria-label": field.label or name, "placeholder": hints.get(name, "")}


class VariantInline(TabularInline):
    model = Variant
    form = VariantForm
    fields = ["options", "sku", "price", "stock"]
    extra = 0
    min_num = 1
    per_page = 100  # More would pass Django's limit on the fields of a form.

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        return super().get_formset(request, obj, validate_min=True, **options)


@admin.register(Product)
class ProductAdmin(ModelAdmin):
    form = ProductForm
    inlines = [VariantInline]
    fields = ["name", "external_id", "description", "attributes", "currency", "published"]
    list_display = ["name", "external_id", "prices", "in_stock", "published"]
    list_filter = ["published"]
    list_before_template = "shop/product_import_link.html"
    ordering = ["name"]
    search_fields = ["name"]
    search_help_text = _("Name, product id or SKU")
    actions = None
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Product]:
        return Product.objects.defer("vector").prefetch_related("variants").order_by("name", "pk")

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Product], term: str) -> tuple[Any, bool]:
        if term := term.strip():
            by_sku = Variant.objects.filter(sku__iexact=term).values("product")
            queryset = queryset.filter(Q(name__icontains=term) | Q(external_id=term) | Q(pk__in=by_sku))
        return queryset, False

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(lambda request: upload.page(self, request, upload.PRODUCTS))
        return [path("import/", view, name="shop_product_import"), *super().get_urls()]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        products.reindex(form.instance)
        audit.record("product.saved", actor=request.user, target=form.instance)
        if form.instance.synced:
            messages.warning(request, _("This product comes from the connected shop, whose next sync replaces it."))

    def delete_model(self, request: HttpRequest, obj: Product) -> None:
        audit.record("product.deleted", actor=request.user, target=obj)
        obj.delete()
        products.words_changed()

    @display(description=_("price"))
    def prices(self, product: Product) -> str:
        return f"{products.price_range(product.variants.all())} {product.currency}"

    @display(description=_("variants in stock"))
    def in_stock(self, product: Product) -> str:
        variants = product.variants.all()
        return f"{sum(variant.stock != 0 for variant in variants)} / {len(variants)}"
