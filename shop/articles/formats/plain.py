"""Plain text: pairs marked Q and A, or else bare questions and headings with text beneath."""

import re
from itertools import pairwise

from django.utils.translation import gettext as _

from shop.articles.formats.drafts import Draft, Unreadable, is_question, tidy, under

HEADING_BYTES = 80
QUESTION_BYTES = 200

_NUMBER = r"(?:[-*•] |[(（]?\d{1,3}[.、)）] ?)?"
_LABEL = rf"{_NUMBER}(?:[【\[](?:{{0}}) ?\d*[】\]][:：]?|(?:{{0}}) ?\d* ?[:：]|(?:{{1}})(?:\d+[.、) ]|[.、)]))\s*"
_QUESTION = re.compile(_LABEL.replace("{0}", "[qｑ]|question|问题?|問題?").replace("{1}", "[qｑ]"), re.IGNORECASE)
_ANSWER = re.compile(_LABEL.replace("{0}", "[aａ]|answer|答案?|回答").replace("{1}", "[aａ]"), re.IGNORECASE)
_INLINE_ANSWER = re.compile(r"(?:(?<=[?？]) ?| )(?=(?:A|Answer|答)[:：])")
_NUMBERING = re.compile(rf"{_NUMBER}(?!\d)")
_UNDERLINE = re.compile(r"[-=_*—]{3,}")


def read(text: str, name: str) -> list[Draft]:
    lines = [line for line in tidy(text).split("\n") if not _UNDERLINE.fullmatch(line)]
    if len(lines) > 1 and _is_short(lines[0]) and not _QUESTION.match(lines[0]) and not lines[0].endswith((":", "：")):
        name, *lines = lines
    return pairs(name, lines) or _sections(name, lines)


def pairs(title: str, lines: list[str]) -> list[Draft]:
    """An article for each line marked as a question, after one for any introduction. Empty if none is marked."""
    lines = [part for line in lines for part in (_INLINE_ANSWER.split(line, 1) if _QUESTION.match(line) else [line])]
    starts = [number for number, line in enumerate(lines) if _QUESTION.match(line)]
    if not starts:
        return []
    introduction = lines[: starts[0]]
    drafts = [] if all(map(_is_label, introduction)) else [Draft.tidied(title, "\n".join(introduction))]
    for start, end in pairwise([*starts, len(lines)]):
        drafts.append(_pair(lines[start:end], followed=end < len(lines)))
    return drafts


def without_label(heading: str) -> str:
    return _strip(_QUESTION, heading)


def without_answer_label(body: str) -> str:
    return _strip(_ANSWER, body)


def _pair(lines: list[str], *, followed: bool) -> Draft:
    answer_at = next((number for number, line in enumerate(lines) if _ANSWER.match(line)), 1)
    question, answer = without_label(" ".join(lines[:answer_at])), tidy("\n".join(lines[answer_at:])).split("\n")
    if followed and _ends_with_group_name(answer):
        answer.pop()
    draft = Draft.tidied(question, without_answer_label("\n".join(answer)))
    if not draft.title or not draft.body:
        raise Unreadable(_("“%s” needs both a question and an answer.") % lines[0][:60])
    return draft


def _ends_with_group_name(lines: list[str]) -> bool:
    """A label over the next questions: it ends in a colon, or is mere words set apart after a finished sentence."""
    if len(lines) < 2 or not _is_short(lines[-1]):
        return False
    set_apart = len(lines) > 2 and not lines[-2] and lines[-3].endswith((".", "。", "!", "！"))
    return lines[-1].endswith((":", "：")) or (set_apart and re.sub("[ &]", "", lines[-1]).isalpha())


def _sections(name: str, lines: list[str]) -> list[Draft]:
    sections: list[tuple[str, list[str]]] = [(name, [])]
    for before, line in pairwise(["", *lines]):
        title, body = sections[-1]
        awaits_text = len(sections) > 1 and not any(body)
        if is_question(line) and len(line.encode()) <= QUESTION_BYTES and not (awaits_text and is_question(title)):
            sections.append((_strip(_NUMBERING, line), []))
        elif _is_short(line) and line.endswith((":", "：")) and not awaits_text and not (before and is_question(title)):
            sections.append((under(name, line.rstrip(":： ")), []))
        else:
            body.append(line)
    return [
        Draft.tidied(title, "\n".join(body))
        for title, body in sections
        if any(body) and tidy("".join(body)) not in title
    ]


def _is_short(line: str) -> bool:
    return len(line.encode()) <= HEADING_BYTES and not line.endswith((".", "。", "!", "！", "?", "？"))


def _is_label(line: str) -> bool:
    return _is_short(line) and not any(map(str.isdigit, line))


def _strip(label: re.Pattern[str], text: str) -> str:
    return text[found.end() :] if (found := label.match(text)) else text
