"""The Chinese catalogue translates exactly the messages that the sources hold.

After changing interface text, run the first command, fill in config/locale/zh_Hans/LC_MESSAGES/django.po, and run
the second. The compiled catalogue is committed, so that installing Regulars needs no gettext.

    python manage.py makemessages -l zh_Hans --no-location --no-obsolete --no-wrap -i tests -i benchmarks -i 'data*'
    python manage.py compilemessages -l zh_Hans -i .venv
"""

import os
import re
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import polib
import pytest
from django.core.management import call_command
from django.utils import translation

ROOT = Path(__file__).parent.parent
CATALOGUE = Path("config/locale/zh_Hans/LC_MESSAGES/django.po")
GETTEXT_PROGRAMS = ("xgettext", "msguniq", "msgmerge", "msgattrib")
PLACEHOLDER_OR_TAG = re.compile(r"%(?:\(\w+\))?[.\d]*[sdfr%]|\{\w*\}|</?\w[^>]*>")
CHINESE = re.compile(r"[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]")


def identity(entry):
    return entry.msgctxt or "", entry.msgid, entry.msgid_plural


def wording(entry):
    """Chinese has one plural form."""
    return entry.msgstr_plural.get(0, "") if entry.msgid_plural else entry.msgstr


def listed(identities):
    return "".join(f"\n  {text!r}" + (f" ({context})" if context else "") for context, text, _ in sorted(identities))


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(ROOT / CATALOGUE)


@pytest.fixture
def extracted(tmp_path, monkeypatch, settings):
    """What `makemessages` finds in a copy of the shipped sources."""
    if absent := [program for program in GETTEXT_PROGRAMS if not shutil.which(program)]:
        stop = pytest.fail if "CI" in os.environ else pytest.skip
        stop(f"Install gettext to compare the catalogue with the sources. Not found: {', '.join(absent)}.")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for folder in project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", "*.po", "*.mo"))
    settings.LOCALE_PATHS = [tmp_path / "config" / "locale"]
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", locale=["zh_Hans"], ignore_patterns=["data*"], verbosity=0)
    return polib.pofile(tmp_path / CATALOGUE)


def test_the_catalogue_holds_the_messages_of_the_sources_and_no_others(catalogue, extracted):
    used = {identity(entry) for entry in extracted}
    held = {identity(entry) for entry in catalogue if not entry.obsolete}
    missing = used - held
    unused = (held - used) | {identity(entry) for entry in catalogue.obsolete_entries()}
    if missing or unused:
        pytest.fail(f"Missing:{listed(missing)}\nNo longer used:{listed(unused)}\n\n{__doc__}", pytrace=False)


def test_every_message_is_translated(catalogue):
    unfinished = [identity(entry) for entry in catalogue if entry.fuzzy or not CHINESE.search(wording(entry))]
    assert not unfinished, f"Fuzzy, empty or not in Chinese:{listed(unfinished)}"


def test_translations_keep_their_placeholders_and_markup(catalogue):
    def parts(text):
        return Counter(PLACEHOLDER_OR_TAG.findall(text))

    broken = [identity(e) for e in catalogue if parts(wording(e)) != parts(e.msgid_plural or e.msgid)]
    assert not broken, f"Placeholders or tags differ:{listed(broken)}"


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    written = {(identity(entry), wording(entry)) for entry in catalogue.translated_entries()}
    compiled = {(identity(entry), wording(entry)) for entry in polib.mofile(str(ROOT / CATALOGUE.with_suffix(".mo")))}
    stale = {message for message, _ in written ^ compiled}
    assert not stale, f"Run compilemessages. The .mo and the .po differ in:{listed(stale)}"


def test_django_serves_the_catalogue():
    with translation.override("zh-hans"):
        assert translation.gettext("Memory review") == "记忆审核"
