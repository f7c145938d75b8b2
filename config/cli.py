"""The `regulars` command, which manage.py also runs."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that cannot show Chinese must not stop a command
    try:
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except (OperationalError, ProgrammingError) as error:
        cause = str(error).splitlines()[0]
        unmigrated = cause.startswith(("no such table", "no such column", "relation ", "column "))
        remedy = "Run the `migrate` command first" if unmigrated else "Check DATABASE_URL and DATA_DIR"
        sys.exit(f"The database cannot be used ({cause}). {remedy}.")
