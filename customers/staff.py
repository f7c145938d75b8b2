"""The ready-made staff roles: Django groups, filled from the `GRANTS` in each app's roles.py."""

from importlib import import_module
from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.utils.module_loading import module_has_submodule

ROLES = ("support", "supervisor", "compliance", "administrator")


def sync_roles(**signal: Any) -> None:
    """Runs after each migration. A shop that wants other rights makes groups of its own."""
    for app in apps.get_app_configs():
        create_permissions(app, verbosity=0)
    permissions = {(p.content_type.app_label, p.codename): p for p in Permission.objects.select_related("content_type")}
    granted: dict[str, set[Permission]] = {role: set() for role in ROLES}
    for app in apps.get_app_configs():
        if module_has_submodule(app.module, "roles"):
            for role, codenames in import_module(f"{app.name}.roles").GRANTS.items():
                granted[role] |= {permissions[app.label, codename] for codename in codenames}
    granted["supervisor"] |= granted["support"]
    granted["administrator"] = set(permissions.values())
    for role, rights in granted.items():
        Group.objects.get_or_create(name=role)[0].permissions.set(rights)
