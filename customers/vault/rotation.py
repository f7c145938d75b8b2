"""Replacing the cipher key while the product runs."""

from django.apps import apps
from django.db import transaction
from django.db.models import Model

from customers import audit
from customers.vault import crypto, keys
from customers.vault.fields import EncryptedTextField

BATCH = 20  # a value can be a photo


def rotate(*, retire_old: bool) -> int:
    """Encrypt every value again under a new key, and return how many there were.

    Old keys stay in the file until they are retired, so a rotation that is cut short loses nothing.
    """
    crypto.check_keys()
    keys.add_cipher()
    count = sum(
        _encrypt_again(model, field.name)
        for model in apps.get_models()
        for field in model._meta.local_fields
        if isinstance(field, EncryptedTextField)
    )
    if retire_old:
        keys.retire_old_ciphers()
    audit.record("vault.key_rotated", values=count, old_keys_retired=retire_old)
    return count


def _encrypt_again(model: type[Model], column: str) -> int:
    rows = model._base_manager.order_by("pk")
    ids = list(rows.values_list("pk", flat=True))
    count = 0
    for start in range(0, len(ids), BATCH):
        with transaction.atomic():
            batch = rows.filter(pk__in=ids[start : start + BATCH]).select_for_update()
            for pk, value in batch.values_list("pk", column):
                if value:
                    count += rows.filter(pk=pk).update(**{column: value})
    return count
