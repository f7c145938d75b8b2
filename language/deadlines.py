"""The moment by which something is promised: "within 3-5 working days", "by Friday", 两小时内."""

import re
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import DAILY, rrule

from language import dates
from language.data import fold

VAGUE = {"couple of": 2, "few": 4, "几": 4, "fourteen": 14, "half an": 0.5, "半": 0.5, "the": 1, "next": 1}
SHORT = {"minute": 1, "min": 1, "分钟": 1, "hour": 60, "hr": 60, "小时": 60}
NUMBER = rf"\d{{1,3}}|{'|'.join(VAGUE)}|{dates.EN_NUMBER}"
SPANS = (
    re.compile(
        rf"\b(?:within|in|takes?|allow|give (?:it|us|me)|next|over)(?: (?:about|around|up to|the next|the|a))*"
        rf" (?:(?:{NUMBER}) ?(?:-|–|to|or) ?)?(?P<count>{NUMBER}) ?(?P<working>(?:working|business) )?"
        r"(?P<unit>minute|min|hour|hr|day|(?<!next )(?<!the )week|(?<!next )(?<!the )month)s?\b"
    ),
    re.compile(
        r"(?P<count>\d{1,3}|[一二两三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九几半])个?"
        r"(?P<unit>分钟|小时|(?P<working>工作)日|天|日(?=[之以]?内)|周|星期|月(?=[之以]?内))(?![之以]?前|无理由)"
    ),
)
ENDS = {
    "days": re.compile(r"end of (?:the )?day|this (?:afternoon|evening)"),
    "weeks": re.compile(r"end of (?:the |this )?week|the weekend|(?<![上下个])周末"),
    "months": re.compile(r"end of (?:the |this )?month|(?<![上下个])月底"),
}
CLOCK = re.compile(r"\b(?:by|before) (?:noon|\d\d?(?::\d\d)? ?(?:am|pm|(?=[.,;]|$)))|点半?之?前|[下中]午")


def latest(text: str, now: datetime) -> datetime | None:
    """The last moment that the text allows, in the time zone of `now`. A day lasts until its end."""
    folded, moments = fold(text), []
    for pattern in SPANS:
        moments += [_after(match, now) for match in pattern.finditer(folded)]
        folded = pattern.sub(";", folded)
    ends = [dates.whole(unit, now)[1] for unit, pattern in ENDS.items() if pattern.search(folded)]
    ends += [period.end for period in dates.find_periods(folded, now, future=True)]
    ends += [dates.whole("days", now)[1]] if CLOCK.search(folded) else []
    moments += [end - timedelta(seconds=1) for end in ends]
    return max((moment for moment in moments if moment > now), default=None)


def _after(match: re.Match[str], now: datetime) -> datetime:
    count = VAGUE.get(match["count"]) or dates.number(match["count"])
    if match["unit"] in SHORT:
        return now + timedelta(minutes=count * SHORT[match["unit"]])
    if match["working"]:
        day = rrule(DAILY, dtstart=now + timedelta(days=1), byweekday=range(5))[max(int(count), 1) - 1]
    elif (unit := dates.UNITS[match["unit"]]) == "months":
        day = now + relativedelta(months=int(count), days=15 * (count < 1))
    else:
        day = now + timedelta(**{unit: count})
    return dates.whole("days", day)[1] - timedelta(seconds=1)
