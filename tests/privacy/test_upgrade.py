import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from chat.console import people
from privacy.models import DataRequest
from shop.masking import mask

BEFORE = [("privacy", "0001_initial"), ("vault", "0001_initial")]


@pytest.mark.django_db(transaction=True)
def test_masked_notes_become_readable_and_typed_numbers_searchable(customer):
    DataRequest.objects.create(customer=customer, kind="access", note=mask(customer, "Call 13800001111"))
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    MigrationExecutor(connection).migrate(BEFORE)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT note FROM privacy_datarequest")
            assert cursor.fetchone()[0].startswith("Call [PHONE:")
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert DataRequest.objects.get().note == "Call 13800001111"
    assert list(people.find("1111")) == list(people.find("+86 138 0000 1111")) == [customer]
