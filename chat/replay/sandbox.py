"""Replays dialogues in a process of their own, with an empty database and no way to reach the real shop."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

from chat.replay import scripts

# The settings that say where real data lives, or where a change would be sent.
CUT_OFF = (
    "DATABASE_URL",
    "REDIS_URL",
    "SHOP_BACKEND",
    "WOOCOMMERCE_URL",
    "WEBHOOK_URL",
    "EMAIL_URL",
    "VAULT_KEY_FILE",
    "ERASURE_LEDGER",
)
# What a shop sets up, and so wants to try out. None of it is about a customer.
COPIED = ("shop.ShopRules", "articles.Article")


def replay(paths: Sequence[Path], *, copy_shop: bool, transcripts: bool, write: Callable[[str], object]) -> bool:
    """Says whether every dialogue passed."""
    with tempfile.TemporaryDirectory(prefix="regulars-replay-") as folder:
        copied = Path(folder) / "shop.json"
        if copy_shop:
            call_command("dumpdata", *COPIED, output=str(copied), verbosity=0)
        environment = os.environ | dict.fromkeys(CUT_OFF, "")
        environment |= {"DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "config.settings", "PYTHONUTF8": "1"}
        command = [sys.executable, "-um", __name__, str(copied), str(transcripts), *(str(p.resolve()) for p in paths)]
        with subprocess.Popen(
            command, env=environment, cwd=settings.BASE_DIR, stdout=subprocess.PIPE, encoding="utf-8"
        ) as child:
            for line in child.stdout or ():
                write(line)
    return child.returncode == 0


def _main(copied: str, transcripts: str, *paths: str) -> bool:
    django.setup()
    from chat.replay import runner  # It imports models, which need the set-up above.

    call_command("migrate", verbosity=0)
    if Path(copied).exists() and Path(copied).read_text(encoding="utf-8").strip() != "[]":
        call_command("loaddata", copied, verbosity=0)
    runner.run_due_jobs()
    dialogues, passed = scripts.load(map(Path, paths)), 0
    for dialogue in dialogues:
        performance = runner.Performance(dialogue)
        faults = performance.faults()
        performance.clear_up()
        passed += not faults
        if faults or transcripts == "True":
            lines = "\n".join([*performance.transcript, *(f"! {fault}" for fault in faults)]).splitlines()
            print(f"{'FAILED' if faults else 'passed'} {dialogue.name}", *lines, sep="\n    ", end="\n\n")
    print(f"{passed} of {len(dialogues)} dialogues passed.")
    return passed == len(dialogues)


if __name__ == "__main__":
    sys.exit(not _main(*sys.argv[1:]))
