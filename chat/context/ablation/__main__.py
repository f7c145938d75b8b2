"""The ablation's own process, which `manage.py ablate` starts on an empty database."""

import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from tqdm import tqdm


def main(runs: str, chart: str) -> bool:
    django.setup()
    # These import models, which need the set-up above.
    from chat.context.ablation import experiment, report
    from language import llm
    from shop.articles import demo

    call_command("migrate", verbosity=0)
    demo.load()
    outcomes = list(tqdm(experiment.outcomes(int(runs)), unit=" answers", leave=False, disable=None))
    caption = f"Reader: {settings.LLM_MODEL if llm.configured() else 'built-in'}. Runs of each dialogue: {runs}."
    print(caption, "", report.table(outcomes), report.text_chart(outcomes), sep="\n")
    if chart:
        Path(chart).write_text(report.svg_chart(outcomes, caption), encoding="utf-8")
    return all(outcome.refused for outcome in outcomes if outcome.condition == experiment.BROKEN)


sys.exit(not main(*sys.argv[1:]))
