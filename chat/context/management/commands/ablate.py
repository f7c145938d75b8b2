import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from chat.replay.sandbox import CUT_OFF


class Command(BaseCommand):
    help = "Measure what each part of the context is worth to the configured model, on a throwaway database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--runs", type=int, default=3, help="How often each question is asked; default: 3.")
        parser.add_argument("--chart", type=Path, help="Also draw the chart into this SVG file.")

    def handle(self, *args: Any, runs: int, chart: Path | None, **options: Any) -> None:
        if runs < 1:
            raise CommandError("--runs must be at least 1.")
        if chart and (chart.is_dir() or not os.access(chart.resolve().parent, os.W_OK)):
            raise CommandError(f"Cannot write {chart}: name a file in a folder that exists.")
        with tempfile.TemporaryDirectory(prefix="regulars-ablate-") as folder:
            spare = {"DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "config.settings", "PYTHONUTF8": "1"}
            done = subprocess.run(
                [sys.executable, "-m", "chat.context.ablation", str(runs), str(chart.resolve()) if chart else ""],
                env=os.environ | dict.fromkeys(CUT_OFF, "") | spare,
                cwd=settings.BASE_DIR,
                stdout=subprocess.PIPE,
                encoding="utf-8",
            )
        self.stdout.write(done.stdout)
        if done.returncode:
            raise CommandError("The ablation did not finish, or a broken trajectory was not refused.")
