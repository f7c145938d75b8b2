from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    """Django's admin app, with the console as its site."""

    default_site = "chat.console.site.ConsoleSite"
