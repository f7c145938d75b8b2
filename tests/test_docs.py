"""The docs describe this version."""

import re
import subprocess
import sys
from io import StringIO
from pathlib import Path

from django.core.management import call_command, get_commands

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]


def test_the_settings_page_is_current():
    call_command("describe_settings", stdout=(current := StringIO()))
    assert (ROOT / "docs/settings.md").read_text("utf-8") == current.getvalue(), "run manage.py describe_settings"


def test_every_command_is_listed():
    ours = {name for name, app in get_commands().items() if (ROOT / app.partition(".")[0]).is_dir()}
    assert "serve" in ours
    assert {name for name in ours if f"`{name}" not in (ROOT / "docs/api.md").read_text("utf-8")} == set()


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_memory_example_runs(server):
    command = [sys.executable, ROOT / "docs/examples/remember.py", server.url, server.token("memory")]
    lines = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout.splitlines()
    assert "memory: self.shoe_size = 42" in lines
    assert any(line.startswith("recalled:") and "bakery" in line for line in lines)
    assert "bakery" in lines[-1]
