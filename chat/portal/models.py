from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from customers.models import Customer
from customers.vault import crypto


class Account(models.Model):
    """A customer's password, for a shop that has no sign-in of its own."""

    customer = models.OneToOneField(Customer, models.CASCADE, related_name="account", verbose_name=_("customer"))
    login_digest = models.CharField(max_length=64, unique=True, editable=False)  # the name is often an e-mail address
    password = models.CharField(max_length=200, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("portal account")
        verbose_name_plural = _("portal accounts")

    def __str__(self) -> str:
        return f"#{self.pk}"

    @staticmethod
    def digest_of(login: str) -> str:
        return crypto.blind_index("EMAIL", login.strip().casefold())
