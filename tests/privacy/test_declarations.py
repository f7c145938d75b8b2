from django.apps import apps
from django.conf import settings

from customers.holdings import registry
from privacy.models import RetentionPeriod


def our_models():
    for model in apps.get_models():
        if (settings.BASE_DIR / model.__module__.partition(".")[0]).is_dir() and not model._meta.proxy:
            yield model


def test_every_model_is_declared_in_its_apps_personal_data():
    assert set(our_models()) == {*registry.holdings, *registry.impersonal}
    assert not registry.impersonal & set(registry.holdings)


def test_no_model_that_points_at_a_customer_is_called_impersonal():
    for model in registry.impersonal:
        assert not [field for field in model._meta.fields if field.name in ("customer", "customer_id")], model


def test_declarations_name_real_fields(customer):
    for holding in registry.holdings.values():
        names = {field.name for field in holding.model._meta.fields}
        assert {*holding.omit, *holding.anonymise} <= names, holding.label
        assert holding.rows(customer.pk + 1).count() == 0
        if holding.anonymise:
            assert holding.anonymise[holding.via.split("__")[0]] is None, holding.label
        if holding.expires:
            assert holding.expires[0] in RetentionPeriod.Kind.values
            assert not holding.model._base_manager.filter(**{f"{holding.expires[1]}__year": 1999}).exists()
