from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from chat.context.ablation import experiment, report
from chat.replay import scripts
from shop.articles import demo


def test_the_key_fact_survives_unless_it_is_cut_off_or_removed(db, monkeypatch):
    dialogue = scripts.load([experiment.FOLDER / "dialogues"])[0]
    monkeypatch.setattr(scripts, "load", lambda paths: [dialogue])
    monkeypatch.setattr(experiment, "FILLER_TURNS", experiment.LAST_TURNS)
    demo.load()
    outcomes = list(experiment.outcomes(runs=2))
    assert [row["success"] for row in report.means(outcomes).values()] == [1, 0, 1, 0]
    assert "refused before sending: 2 of 2" in report.table(outcomes)
    assert "100%" in ElementTree.fromstring(report.svg_chart(outcomes, "a <model>")).itertext()


@pytest.mark.parametrize(
    ("arguments", "error"), [(["--runs=0"], "at least 1"), (["--chart=/no/such/x.svg"], "Cannot write")]
)
def test_bad_options_are_refused_before_any_work(arguments, error):
    with pytest.raises(CommandError, match=error):
        call_command("ablate", *arguments)
