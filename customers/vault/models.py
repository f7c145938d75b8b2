from django.db import models
from django.utils.translation import gettext_lazy as _

from customers.vault.fields import EncryptedTextField


class VaultEntry(models.Model):
    """The value behind one reference, such as the phone number behind `[PHONE:kdfm]`."""

    customer = models.ForeignKey("customers.Customer", models.CASCADE, related_name="vault_entries")
    kind = models.CharField(_("kind"), max_length=16)
    code = models.CharField(_("reference"), max_length=16)
    digest = models.CharField(max_length=64, db_index=True)
    # Empty unless the value is the customer's own e-mail address or phone number; see contact_indexes.py.
    contact_index = models.CharField(max_length=64, blank=True, db_index=True)
    ending_index = models.CharField(max_length=64, blank=True, db_index=True)
    from_shop = models.BooleanField(_("the shop's own"), default=False)
    value = EncryptedTextField(_("value"))
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)
    last_used_at = models.DateTimeField(_("last used at"), auto_now=True)

    class Meta:
        verbose_name = _("contact or identity detail")
        verbose_name_plural = _("contact and identity details")
        constraints = [
            models.UniqueConstraint(fields=["customer", "kind", "code"], name="vault_one_value_a_reference"),
        ]

    def __str__(self) -> str:
        return f"[{self.kind}:{self.code}]"


class KeyCheck(models.Model):
    """One row that only the right key file can decrypt and reproduce."""

    proof = EncryptedTextField()

    def __str__(self) -> str:
        return "key check"
