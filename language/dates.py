"""Find the periods that a Chinese or English text names, relative to the moment it was written."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta


@dataclass(frozen=True)
class Period:
    """From `start` up to, but not including, `end`. `span` holds the offsets of the words in the text."""

    start: datetime
    end: datetime
    span: tuple[int, int]


Bounds = tuple[datetime, datetime]
Rule = Callable[[re.Match[str], datetime, bool], Bounds]
_rules: list[tuple[re.Pattern[str], Rule]] = []


def _words(*groups: str, first: int = 0) -> dict[str, int]:
    return {word: place for place, group in enumerate(groups, first) for word in group.split()}


def _any(words: dict[str, int] | dict[str, str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


MONTHS = _words(
    *("january jan", "february feb", "march mar", "april apr", "may", "june jun", "july jul", "august aug"),
    *("september sept sep", "october oct", "november nov", "december dec"),
    first=1,
)
WEEKDAYS = _words("monday 一 1", "tuesday 二 2", "wednesday 三 3", "thursday 四 4", "friday 五 5", "saturday 六 6")
WEEKDAYS |= _words("sunday 日 天 7", first=6)
NUMBERS = _words("a an one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", first=1)
DIGITS = _words("零 〇", "一", "二 两", "三", "四", "五", "六", "七", "八", "九")
STEPS = _words("上上 前", "last past previous 上 去", "this 这 本 今", "next coming 下 明", "下下 后", first=-2)
DAYS = _words("大前天", "前天 前日", "yesterday 昨天 昨日 昨晚 昨儿", "today tonight 今天 今日 今晚 今早", first=-3)
DAYS |= _words("tomorrow 明天 明日 明晚 明早", "后天", "大后天", first=1)
DAYS |= {"day before yesterday": -2, "last night": -1, "this morning": 0, "day after tomorrow": 2}
UNITS = {"day": "days", "week": "weeks", "month": "months", "year": "years", "天": "days", "日": "days"}
UNITS |= {"周": "weeks", "星期": "weeks", "礼拜": "weeks", "月": "months", "年": "years"}
TRADITIONAL = str.maketrans("兩個這後週禮號幾來內過陣兒", "两个这后周礼号几来内过阵儿")

# A word boundary that also separates Latin letters and digits from Chinese characters.
L, R = r"(?<![a-z0-9])", r"(?![a-z0-9])"
ZH_NUMBER = (
    r"(?<![\d一二三四五六七八九十])(?:\d{1,3}|[一二两三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
)
EN_NUMBER = rf"\d{{1,3}}|{_any(NUMBERS)}"
YEAR = r"(?:19|20)\d\d"
MONTH = rf"(?P<month>{_any(MONTHS)})\.?"
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
ZH_YEAR = rf"(?:(?<!\d)(?P<year>{YEAR})年|(?P<step>[前去今明])年)?"


def find_periods(text: str, now: datetime, *, future: bool = False) -> list[Period]:
    """The periods in `text`, in order of appearance and in the time zone of `now`.

    A date with no year, or a bare weekday, is the latest such day so far; with `future`, the next one.
    """
    folded = "".join(_fold(character) for character in text)
    periods: list[Period] = []
    taken: set[int] = set()
    for pattern, rule in _rules:
        for match in pattern.finditer(folded):
            if not taken.isdisjoint(range(*match.span())):
                continue
            taken.update(range(*match.span()))
            try:
                periods.append(Period(*rule(match, now, future), match.span()))
            except (ValueError, OverflowError):
                continue  # no such day, as 30 February
    return sorted(periods, key=lambda period: period.span)


def _fold(character: str) -> str:
    folded = unicodedata.normalize("NFKC", character).lower().translate(TRADITIONAL)
    return folded if len(folded) == 1 else character


def number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if "十" in word:
        tens, _, ones = word.partition("十")
        return DIGITS.get(tens, 1) * 10 + DIGITS.get(ones, 0)
    return (NUMBERS | DIGITS | MONTHS)[word]


def _length(unit: str, count: int) -> relativedelta:
    return relativedelta(**{unit: count})  # type: ignore[arg-type]


def whole(unit: str, moment: datetime, step: int = 0) -> Bounds:
    """The calendar day, week, month or year that lies `step` of them from `moment`."""
    day = moment.replace(hour=0, minute=0, second=0, microsecond=0)
    firsts = {
        "days": day,
        "weeks": day - timedelta(days=day.weekday()),
        "months": day.replace(day=1),
        "years": day.replace(month=1, day=1),
    }
    start = firsts[unit] + _length(unit, step)
    return start, start + _length(unit, 1)


def _rule(*patterns: str) -> Callable[[Rule], Rule]:
    """Earlier rules claim their words first, so the more specific ones come first."""

    def register(rule: Rule) -> Rule:
        _rules.extend((re.compile(pattern), rule) for pattern in patterns)
        return rule

    return register


@_rule(
    rf"(?<!\d)(?P<year>{YEAR})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
    rf"{ZH_YEAR}(?P<month>{ZH_NUMBER})月(?P<day>{ZH_NUMBER})(?:[日号]|(?![\d个件双]))",
    rf"{L}{DAY}(?: of)? {MONTH}(?:,? (?P<year>{YEAR}))?{R}",
    rf"{L}{MONTH} (?:the )?{DAY}(?:, ?| )(?P<year>{YEAR}){R}",
    rf"{L}{MONTH} (?:the )?{DAY}{R}",
    rf"{ZH_YEAR}(?P<month>{ZH_NUMBER})月份?",
    rf"{L}{MONTH},? (?:of )?(?P<year>{YEAR}){R}",
    rf"{L}(?:in|during|since|until|till|by|from|of|early|late|mid|(?P<near>last|next|this))[ -]{MONTH}{R}",
)
def _calendar(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    parts = match.groupdict()
    unit, day = ("days", number(parts["day"])) if parts.get("day") else ("months", 1)

    def within(year: int) -> Bounds:
        return whole(unit, now.replace(year=year, month=number(parts["month"]), day=day))

    if parts.get("year"):
        return within(int(parts["year"]))
    if parts.get("step") or parts.get("near") == "this":
        return within(now.year + STEPS[parts.get("step") or "this"])
    start, end = within(now.year)
    if parts.get("near"):
        return within(now.year + (start <= now)) if parts["near"] == "next" else within(now.year - (end > now))
    return within(now.year + (end <= now)) if future else within(now.year - (start > now))


@_rule(rf"(?P<step>上上|下下|[上下这本])个?月(?P<day>{ZH_NUMBER})[日号]", rf"{L}on the {DAY}(?<!\d){R}(?! [a-z]{{3}})")
def _day_of_month(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    day, step = number(match["day"]), match.groupdict().get("step")
    months = STEPS[step] if step else int(day < now.day) if future else -int(day > now.day)
    return whole("days", whole("months", now, months)[0].replace(day=day))


@_rule(
    r"(?P<step>上上|下下|[上下这本])?个?(?<![一两几每\d])(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天1-7])(?![\d直起共般定样])",
    rf"{L}(?:(?P<near>last|this|next) )?(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day){R}",
)
def _weekday(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    ahead = WEEKDAYS[match["weekday"]] - now.weekday()
    step, near = match.groupdict().get("step"), match.groupdict().get("near")
    if step or near == "this":
        return whole("days", now, ahead + 7 * STEPS[step or "this"])
    if near:
        return whole("days", now, ahead % 7 or 7) if near == "next" else whole("days", now, ahead % 7 - 7)
    return whole("days", now, ahead % 7 if future else -(-ahead % 7))


@_rule(rf"{L}(?P<step>last|past|this|next) weekend{R}", r"(?P<step>上上|下下|[上下这本])个?周末")
def _weekend(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    _, end = whole("weeks", now, STEPS[match["step"]])
    return end - timedelta(days=2), end


@_rule(
    rf"{L}(?P<count>{EN_NUMBER}) (?P<unit>day|week|month|year)s? (?:(?P<back>ago|back)|from now|later){R}",
    rf"{L}in (?P<count>{EN_NUMBER}) (?P<unit>day|week|month|year)s?{R}",
    rf"(?P<count>{ZH_NUMBER})个?(?P<unit>天|周|星期|礼拜|月|年)[以之]?(?:(?P<back>前)|后)",
)
def _counted(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    """Nobody means an exact day by "two weeks ago": the period is one unit wide, around that day."""
    unit, count = UNITS[match["unit"]], number(match["count"])
    start, end = whole("days", now + _length(unit, -count if match.groupdict().get("back") else count))
    margin = timedelta(days={"days": 0, "weeks": 3, "months": 15, "years": 182}[unit])
    return start - margin, end + margin


@_rule(
    rf"{L}(?:a )?(?:few|couple(?: of)?|several) (?P<unit>day|week|month|year)s (?:ago|back){R}",
    rf"{L}the other (?P<unit>day|week){R}",
    r"前[两几些]个?(?P<unit>天|日|周|星期|礼拜|月|年)",
    r"几个?(?P<unit>天|周|星期|礼拜|月|年)[以之]?前",
)
def _a_few_ago(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    """前两天 is "the other day", unlike 两天前, which is exactly two days ago."""
    today, _ = whole("days", now)
    return today - _length(UNITS[match["unit"]], 6), today


@_rule(
    rf"{L}(?:last|past|(?P<ahead>next|coming)) (?P<count>{EN_NUMBER}|few|couple of) (?P<unit>day|week|month|year)s{R}",
    rf"(?:最近|过去的?|近|这|(?P<ahead>未来|接下来的?))(?P<count>{ZH_NUMBER}|几)个?(?P<unit>天|周|星期|礼拜|月|年)",
)
def _stretch(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    count = 4 if match["count"] in ("few", "couple of", "几") else number(match["count"])
    length = _length(UNITS[match["unit"]], count)
    start, end = whole("days", now)
    return (start, end + length) if match["ahead"] or (future and match[0][0] == "这") else (start - length, end)


@_rule(rf"(?<![a-z])(?<![之以目提])(?:{_any(DAYS)})(?![a-z])")
def _named_day(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    return whole("days", now, DAYS[match[0]])


@_rule(
    rf"{L}(?P<step>last|past|previous|this|next|coming) (?P<unit>week|month|year){R}",
    r"(?P<step>上上|下下|[上下这本])个?(?P<unit>周|星期|礼拜|月)",
    r"(?<![之以目])(?P<step>[前去今明后])(?P<unit>年)",
)
def _named_unit(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    return whole(UNITS[match["unit"]], now, STEPS[match["step"]])


@_rule(rf"{L}(?:in|during|since|until|of) (?P<year>{YEAR}){R}", rf"(?<!\d)(?P<year>{YEAR})年")
def _year(match: re.Match[str], now: datetime, future: bool) -> Bounds:
    return whole("years", now, int(match["year"]) - now.year)
