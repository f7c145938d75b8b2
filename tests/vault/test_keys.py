import io
from pathlib import Path

import pytest
from django.core.management import call_command

from customers.vault import crypto, keys, ledger, references
from customers.vault.keys import VaultKeyError


@pytest.fixture(autouse=True)
def key_file(db, settings, tmp_path):
    settings.VAULT_KEY_FILE = str(tmp_path / "vault.json")
    crypto.check_keys()
    return tmp_path / "vault.json"


def rotate(*flags):
    call_command("rotate_vault_key", *flags, stdout=io.StringIO())


def test_keys_and_ledger_are_private_files(key_file):
    ledger.record("someone")
    rotate()
    assert [file.stat().st_mode & 0o777 for file in key_file.parent.iterdir()] == [0o600, 0o600]


def test_a_missing_key_is_reported_and_not_replaced(key_file):
    key_file.unlink()
    with pytest.raises(VaultKeyError, match="is missing"):
        crypto.check_keys()
    assert not key_file.exists()


@pytest.mark.parametrize("content", ["", "[]", '{"index": "a", "ciphers": []}', '{"index": "a", "ciphers": ["b"]}'])
def test_a_damaged_key_is_reported(key_file, content):
    key_file.write_text(content)
    with pytest.raises(VaultKeyError, match="cannot be read"):
        crypto.check_keys()


def test_a_wrong_key_is_reported():
    keys.add_cipher()
    keys.retire_old_ciphers()
    with pytest.raises(VaultKeyError, match="is not the one"):
        crypto.check_keys()


def test_rotation_keeps_values_references_and_the_ledger(customer):
    reference, in_a_backup = references.store(customer, "PHONE", "13800001111"), crypto.encrypt("old")
    ledger.record("someone")
    rotate()
    assert crypto.decrypt(in_a_backup) == "old"

    rotate("--retire-old")
    crypto.check_keys()
    assert references.restore(customer, reference) == "13800001111"
    assert references.store(customer, "PHONE", "13800001111") == reference
    assert ledger.was_erased("someone")
    with pytest.raises(VaultKeyError):
        crypto.decrypt(in_a_backup)


def test_a_ledger_line_cut_short_spoils_no_other(settings):
    ledger.record("first")
    with Path(settings.ERASURE_LEDGER).open("a") as file:
        file.write("\nabc 2026-0")
    ledger.record("second")
    assert [ledger.was_erased(who) for who in ("first", "second", "third")] == [True, True, False]
