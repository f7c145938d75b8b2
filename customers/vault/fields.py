from typing import Any

from django.core.exceptions import FieldError
from django.db import models

from customers.vault import crypto


class EncryptedTextField(models.TextField):
    """Text that the database only ever sees encrypted. The empty string stays empty.

    It cannot be searched: keep `crypto.blind_index` of the value in another column for that.
    """

    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return crypto.decrypt(value) if value else value

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        value = super().get_db_prep_value(value, connection, prepared)
        return crypto.encrypt(value) if value else value

    def get_lookup(self, lookup_name: str) -> Any:
        if lookup_name not in ("exact", "isnull"):  # `exact` is good for comparing with "" only
            raise FieldError(f"{self.name} is encrypted and cannot be searched.")
        return super().get_lookup(lookup_name)
