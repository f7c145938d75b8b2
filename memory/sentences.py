"""A remembered fact as a whole, true clause, said to the customer."""

import re
from pathlib import Path
from typing import Any

from language import data
from memory import catalogue
from memory.extraction.cues import has
from memory.facts import Fact

FOLDER = Path(__file__).parent / "data" / "sentences"
AGREEING = re.compile(r"\{(\w+)\|(\w+)}")


def fact(fact: Fact, language: str) -> str:
    """ "your older son's shoe size is 36". It has no capital and no full stop, so that several can be joined."""
    language = "zh" if language.startswith("zh") else "en"
    words = data.load(FOLDER, language)
    subject, name, topic = catalogue.split(fact.key)
    plural = subject in words["plural"]
    who, whose = words["you"], words["your"]
    if relative := catalogue.relative(subject, language):
        who = words["relative"].format(name=relative)
        whose = words["plural_relatives" if plural else "relatives"].format(name=relative)
    template = AGREEING.sub(r"\2" if relative and not plural else r"\1", _template(fact, words, bool(relative)))
    value = fact.value
    if name in ("language", "writing_style"):
        value = (words["languages"] | words["values"]).get(value, value)
    if name == "delivery_place":
        value = re.sub(words["my"], words["my_becomes"], value, flags=re.IGNORECASE)
    label = catalogue.label(f"self.{name}.{topic}", language)
    clause = template.format(who=who, whose=whose, label=label, value=value)
    return words["for_this_order"].format(fact=clause) if subject == "order" else clause


def _template(fact: Fact, words: dict[str, Any], about_a_relative: bool) -> str:
    attribute = catalogue.attribute(catalogue.split(fact.key)[1])
    if attribute.statement:
        return words["note" if not fact.told else "own_words_about" if about_a_relative else "own_words"]
    folded = data.fold(fact.value)
    if attribute.name in ("budget", "delivery_time") and has("not", folded):  # "not home on weekdays" is no time
        return words["own_words_on" if fact.told and not about_a_relative else "labelled_note"]
    if attribute.name == "delivery_place" and re.match(words["whole_place"], folded):
        return words["with_whole_place"]
    if attribute.name == "avoids" and fact.sensitive:  # an allergy, a condition or a belief; which one is not stored
        return words["must_avoid"]
    return words["attributes"].get(attribute.name, words["usual"])
