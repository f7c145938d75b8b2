"""An age grows: "my son is 5", said two years ago, means 7."""

import re
from datetime import datetime

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from language import dates

TEENS = "eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
IN_WORDS = rf"(?<![a-z-])(?<!ty )(?!an?\b)(?:{TEENS}|{dates.EN_NUMBER})\b"  # but not the end of "twenty-five"
AGE = re.compile(rf"(?P<count>{dates.ZH_NUMBER}|{IN_WORDS})[ -]?(?P<young>个多?月|month|week|周(?!岁))?", re.IGNORECASE)


def today(value: str, said_at: datetime) -> str:
    """It counts whole years, so it can be one short. What holds no number stays as it is."""
    years = relativedelta(timezone.now(), said_at).years
    if years < 1 or (age := AGE.search(value)) is None:
        return value
    word, teens = age["count"].lower(), TEENS.split("|")
    count = teens.index(word) + 11 if word in teens else dates.number(word)
    if age["young"]:
        return str(count // (52 if age["young"][0] in "wW周" else 12) + years)
    return f"{value[: age.start('count')]}{count + years}{value[age.end('count') :]}"
