"""An ablation's outcomes as a table and a chart."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

from django.template.loader import render_to_string

from chat.context.ablation.experiment import BROKEN, FULL, LAST, NO_FACT, OURS, Outcome

COLUMNS = {
    "success": ("Task success", "{:.0%}"),
    "retention": ("Fact retention", "{:.0%}"),
    "repeated_calls": ("Repeated calls", "{:.2f}"),
    "tokens": ("Tokens", "{:,.0f}"),
    "fell_back": ("Fell back", "{:.0%}"),
}
CHARTED = ("success", "retention", "tokens")
BAR_CHARACTERS = 30


def means(outcomes: Sequence[Outcome]) -> dict[str, dict[str, float]]:
    return {
        condition: {name: mean(getattr(o, name) for o in outcomes if o.condition == condition) for name in COLUMNS}
        for condition in (FULL, LAST, OURS, NO_FACT)
    }


def table(outcomes: Sequence[Outcome]) -> str:
    lines = ["Condition".ljust(18) + "".join(title.rjust(16) for title, _ in COLUMNS.values())]
    for condition, row in means(outcomes).items():
        lines.append(condition.ljust(18) + "".join(COLUMNS[name][1].format(v).rjust(16) for name, v in row.items()))
    broken = [outcome.refused for outcome in outcomes if outcome.condition == BROKEN]
    return "\n".join([*lines, f"{BROKEN:18}    refused before sending: {sum(broken)} of {len(broken)}"])


def text_chart(outcomes: Sequence[Outcome]) -> str:
    lines = []
    for title, bars in _panels(outcomes):
        lines += ["", title]
        lines += [f"  {b['label']:18}{'█' * round(b['share'] * BAR_CHARACTERS)} {b['value']}" for b in bars]
    return "\n".join(lines)


def svg_chart(outcomes: Sequence[Outcome], caption: str) -> str:
    return render_to_string("context/ablation.svg", {"caption": caption, "panels": _panels(outcomes)})


def _panels(outcomes: Sequence[Outcome]) -> list[tuple[str, list[dict[str, Any]]]]:
    rows, panels = means(outcomes), []
    for name in CHARTED:
        (title, form), top = COLUMNS[name], max(1, *(row[name] for row in rows.values()))
        bars = [{"label": c, "value": form.format(row[name]), "share": row[name] / top} for c, row in rows.items()]
        panels.append((title, bars))
    return panels
