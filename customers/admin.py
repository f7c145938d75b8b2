"""API tokens, staff accounts and their roles."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_otp.plugins.otp_totp.models import TOTPDevice
from unfold import forms as unfold_forms
from unfold.admin import ModelAdmin
from unfold.decorators import display
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from customers import api_tokens, audit, shown_once, staff_access
from customers.models import Role, Token
from customers.staff import ROLES

ROLE_NAMES = {
    "support": _("Support"),
    "supervisor": _("Supervisor"),
    "compliance": _("Compliance"),
    "administrator": _("Administrator"),
}

for replaced in (User, Group, TOTPDevice):  # django-otp's own page would show everyone's secret key
    admin.site.unregister(replaced)


def role_name(group: Group) -> str:
    return str(ROLE_NAMES.get(group.name, group.name))


class TokenForm(shown_once.OnceForm):
    label = forms.CharField(
        label=_("Label"),
        max_length=100,
        help_text=_("What will use it, so that you know which one to revoke."),
        widget=forms.TextInput({"class": "rg-input"}),
    )
    role = forms.ChoiceField(
        label=_("Role"),
        choices=[choice for choice in Role.choices if choice[0] != Role.CUSTOMER],
        widget=forms.Select({"class": "rg-input"}),
    )


@admin.register(Token)
class TokenAdmin(ModelAdmin):
    list_display = ["number", "label", "role", "standing", "created_at"]
    list_display_links = None
    fields = ["label", "role", "created_at", "revoked_at"]
    ordering = ["-id"]
    actions = ["revoke"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Token]:
        return super().get_queryset(request).exclude(role=Role.CUSTOMER)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the audit log names tokens by number

    def add_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = TokenForm(request.POST if request.method == "POST" else None)
        if form.is_valid():
            return shown_once.make(request, lambda: self.issue(request, form.cleaned_data))
        context = {"title": _("New API token"), "form": form, **shown_once.context(request)}
        return TemplateResponse(request, "console/new_token.html", self.admin_site.each_context(request) | context)

    def issue(self, request: HttpRequest, chosen: dict[str, str]) -> str:
        secret = api_tokens.issue(chosen["role"], label=chosen["label"])
        audit.record("token.created", actor=request.user, target=api_tokens.find(secret))
        return secret

    @display(description=_("number"), ordering="id")
    def number(self, token: Token) -> str:
        return f"#{token.pk}"

    @display(description=_("status"), label={"active": "success", "revoked": "", "expired": ""})
    def standing(self, token: Token) -> tuple[str, Any]:
        if token.revoked_at:
            return "revoked", _("revoked")
        expired = token.expires_at and token.expires_at <= timezone.now()
        return ("expired", _("expired")) if expired else ("active", _("active"))

    @admin.action(description=_("Revoke"), permissions=["change"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[Token]) -> None:
        for token in chosen.filter(revoked_at=None):
            audit.record("token.revoked", actor=request.user, target=token)
        self.message_user(request, _("Tokens revoked: %(count)d.") % {"count": api_tokens.revoke(chosen)})


@admin.register(User)
class StaffAdmin(auth_admin.UserAdmin, ModelAdmin):
    """Every account is a member of staff, with the rights of its roles and no others."""

    form = unfold_forms.UserChangeForm
    add_form = unfold_forms.UserCreationForm
    change_password_form = unfold_forms.AdminPasswordChangeForm
    list_display = ["username", "first_name", "roles", "two_step", "standing", "last_login"]
    list_filter = ["groups", "is_active"]
    filter_horizontal = ()
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email", "groups", "is_active"]})
    ]
    add_fieldsets = [(None, {"fields": ["username", "first_name", "password1", "password2", "groups"]})]
    actions = ["unlock", "remove_authenticator", "sign_out"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        devices = TOTPDevice.objects.filter(user=OuterRef("pk"), confirmed=True)
        locked = Exists(staff_access.locked_names().filter(username=OuterRef("username")))
        accounts = super().get_queryset(request).annotate(has_device=Exists(devices), locked=locked)
        return accounts.prefetch_related("groups")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # replies, notes and approvals keep their author; make the account inactive instead

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["groups", "is_active"] if obj == request.user else []  # so that nobody locks themselves out

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "groups":
            widget = UnfoldAdminCheckboxSelectMultipleWidget()
            field = forms.ModelMultipleChoiceField(Group.objects.all(), label=_("Roles"), required=False, widget=widget)
            field.label_from_instance = role_name  # type: ignore[method-assign, assignment]
            return field
        if db_field.name == "first_name":
            options["help_text"] = _("Customers see this name in chats.")
        return super().formfield_for_dbfield(db_field, request, **options)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        user = form.instance
        roles = sorted(Group.objects.filter(user=user).values_list("name", flat=True))
        if not change:
            audit.record("staff.created", actor=request.user, target=user, roles=roles)
        elif changed := form.changed_data:
            audit.record(
                "staff.saved", actor=request.user, target=user, changed=changed, roles=roles, active=user.is_active
            )
        if not user.is_active:
            staff_access.end_sessions(user)  # or they would be back if the account were made active again

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        """A new password also ends that account's sessions."""
        before = self.get_object(request, id)
        response = super().user_change_password(request, id, form_url)
        if before and not User.objects.filter(pk=before.pk, password=before.password).exists():
            audit.record("staff.password_set", actor=request.user, target=before)
        return response

    @display(description=_("Roles"))
    def roles(self, user: User) -> str:
        return ", ".join(map(role_name, user.groups.all())) or (str(_("Administrator")) if user.is_superuser else "")

    @display(description=_("Two-step sign-in"), boolean=True)
    def two_step(self, user: Any) -> bool:
        return user.has_device

    @display(description=_("status"), label={"active": "success", "locked": "danger", "inactive": ""})
    def standing(self, user: Any) -> tuple[str, Any]:
        if not user.is_active:
            return "inactive", _("inactive")
        return ("locked", _("locked out")) if user.locked else ("active", _("active"))

    @admin.action(description=_("Unlock sign-in"), permissions=["change"])
    def unlock(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            staff_access.unlock(user)
            audit.record("staff.unlocked", actor=request.user, target=user)
        self.report(request, users, _("These can sign in again: %(names)s."))

    @admin.action(description=_("Remove the authenticator (a lost phone)"), permissions=["change"])
    def remove_authenticator(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            staff_access.remove_authenticator(user)
            staff_access.unlock(user)
            staff_access.end_sessions(user, but=request.session.session_key)
            audit.record("staff.totp_off", actor=request.user, target=user)
        self.report(request, users, _("These were signed out, and can sign in with their password alone: %(names)s."))

    @admin.action(description=_("Sign out everywhere"), permissions=["change"])
    def sign_out(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            staff_access.end_sessions(user, but=request.session.session_key)
            audit.record("staff.sessions_ended", actor=request.user, target=user)
        self.message_user(request, _("Their sessions have ended."))

    def report(self, request: HttpRequest, users: QuerySet[User], can_sign_in: Any) -> None:
        inactive = _("These accounts are inactive, so they still cannot sign in: %(names)s.")
        for active, wording, level in ((True, can_sign_in, messages.SUCCESS), (False, inactive, messages.WARNING)):
            if names := [user.username for user in users if user.is_active == active]:
                self.message_user(request, wording % {"names": ", ".join(names)}, level)


@admin.register(Group)
class RoleAdmin(auth_admin.GroupAdmin, ModelAdmin):
    """The ready-made roles are read-only, because each migration resets them."""

    list_display = ["title", "ready_made", "members"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Group]:
        return super().get_queryset(request).annotate(member_count=Count("user"))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and self.ready_made(obj)) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return not (obj and self.ready_made(obj)) and super().has_delete_permission(request, obj)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        group = form.instance
        before = set(group.permissions.values_list("codename", flat=True))
        super().save_related(request, form, formsets, change)
        after = set(group.permissions.values_list("codename", flat=True))
        rights: dict[str, Any] = {"granted": sorted(after - before), "withdrawn": sorted(before - after)}
        audit.record("role.saved", actor=request.user, target=group, name=group.name, **rights)

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        audit.record("role.deleted", actor=request.user, name=obj.name)
        super().delete_model(request, obj)

    @display(description=_("name"), ordering="name")
    def title(self, group: Group) -> str:
        return role_name(group)

    @display(description=_("ready-made"), boolean=True)
    def ready_made(self, group: Group) -> bool:
        return group.name in ROLES

    @display(description=_("members"))
    def members(self, group: Any) -> int:
        return group.member_count
