from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Language(models.TextChoices):
    ENGLISH = "en", _("English")
    CHINESE = "zh", _("Chinese")


class Customer(models.Model):
    external_id = models.CharField(_("customer id"), max_length=200, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    language = models.CharField(_("language"), max_length=2, choices=Language, blank=True)
    is_guest = models.BooleanField(_("guest"), default=False)
    memory_enabled = models.BooleanField(_("memory on"), default=True)
    # Counts each masking, deletion or forgetting, so that a turn can tell that one overtook it.
    withdrawals = models.PositiveIntegerField(default=0, editable=False)
    accounts_deleted = models.PositiveIntegerField(default=0, editable=False)  # so that no earlier link works again
    notice_seen_at = models.DateTimeField(_("privacy notice seen"), null=True, blank=True)
    legal_hold = models.CharField(_("reason for a legal hold"), max_length=300, blank=True)
    erasing_since = models.DateTimeField(_("being erased since"), null=True, blank=True)
    created_at = models.DateTimeField(_("first seen"), default=timezone.now)

    class Meta:
        verbose_name = _("customer")
        verbose_name_plural = _("customers")

    def __str__(self) -> str:
        return f"#{self.pk}"


class Role(models.TextChoices):
    """What an API token may do."""

    CUSTOMER = "customer", _("customer")
    SERVICE = "service", _("the shop's back end")
    MEMORY = "memory", _("another assistant")
    SUPPORT = "support", _("support")
    COMPLIANCE = "compliance", _("compliance")


class Token(models.Model):
    digest = models.CharField(max_length=64, unique=True, editable=False)
    role = models.CharField(_("role"), max_length=12, choices=Role)
    customer = models.ForeignKey(Customer, models.CASCADE, null=True, blank=True, related_name="tokens")
    label = models.CharField(_("label"), max_length=100, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return f"{self.role} #{self.pk}"


class RecoveryCode(models.Model):
    """Lets a member of staff in once, without their authenticator."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="recovery_codes")
    digest = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"#{self.pk}"


class AppendOnlyQuerySet(models.QuerySet["AuditEvent"]):
    def update(self, **values: Any) -> NoReturn:
        raise PermissionError("The audit log is append-only.")

    def delete(self) -> NoReturn:
        raise PermissionError("The audit log is append-only.")


class AuditEvent(models.Model):
    """Who did what. It names a customer only by an internal number, which means nothing once they are erased."""

    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    action = models.CharField(_("action"), max_length=60, db_index=True)
    actor = models.CharField(_("by"), max_length=200)
    customer_number = models.BigIntegerField(_("customer number"), null=True, db_index=True)
    target = models.CharField(_("object"), max_length=100, blank=True)
    details = models.JSONField(_("details"), default=dict)

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit log")
        default_permissions = ["view"]

    def __str__(self) -> str:
        return f"{self.action} #{self.pk}"

    def save(self, *args: Any, **options: Any) -> None:
        if not self._state.adding:
            raise PermissionError("The audit log is append-only.")
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise PermissionError("The audit log is append-only.")
