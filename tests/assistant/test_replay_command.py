from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from customers.models import Customer
from shop.models import Order, ShopRules, Ticket

pytestmark = pytest.mark.either_stack

SCRIPT = """
[dialogues."late return"]
steps = [{ say = "return the blender", has = ["45-day"] }, { say = "yes", tickets = ["refund"] }]

[dialogues."wrong on purpose"]
steps = [{ say = "where are my boots", has = ["Timbuktu"] }]
"""


def test_it_uses_the_shops_rules_reports_failures_and_leaves_real_data_alone(db, tmp_path):
    ShopRules.objects.create(return_window_days=45)
    (tmp_path / "mine.toml").write_text(SCRIPT)
    output = StringIO()

    with pytest.raises(CommandError, match="Not every dialogue passed"):
        call_command("replay_dialogues", tmp_path, stdout=output)

    assert "the reply lacks 'Timbuktu'" in output.getvalue()
    assert "1 of 2 dialogues passed" in output.getvalue()
    assert not any(model.objects.exists() for model in (Customer, Order, Ticket))


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("not toml", "is not a dialogue file"),
        ("language = 'en'", "'dialogues' is not defined"),
        ("[dialogues.a]\nsteps = [{ sya = 'hi' }]", "steps.0.sya"),
        ("[dialogues.a]\nsteps = [{ has = ['x'] }]", "either `say` or `press`"),
        ("[dialogues.a]\norders = ['kite']\nsteps = []", "'kite' is not defined"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, script, fault):
    (tmp_path / "bad.toml").write_text(script)

    with pytest.raises(CommandError, match=fault):
        call_command("replay_dialogues", tmp_path / "bad.toml")
