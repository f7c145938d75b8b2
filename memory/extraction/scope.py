"""The rules after the tagger. A value counts only if the writer asserts it, in earnest, of their own household."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from language.data import fold
from language.lexical import HAN
from memory.extraction import mentions
from memory.extraction.cues import CUES, has
from memory.extraction.mentions import Mention

SENTENCE_END = re.compile(r"[!?;。\n]+|\.+(?=\s|$)")
CLAUSE_END = re.compile(rf"{SENTENCE_END.pattern}|,(?!\d{{3}})|\s[-–]\s|—")
DENIAL = re.compile(r"(?:\bnot (?:to |an? |the )?|(?<!是)不是)$")
DISLIKING = re.compile(r"(?:(?<!不)(?:讨厌|反感|不喜欢|受不了)|\bi (?:hate|dislike|can'?t stand|don'?t like) )$")
NOT_ME = re.compile(r"(?:\bnot (?:me|mine)|\bi'?m not(?: allergic)?|不是我的?|我不过敏)(?:[,.;!。]|$)")
GIFT = re.compile(r"\b(?:gift|present|birthday)\b|礼物|生日")
# All that follows "this is the e-mail they sent:", and the rest of the clause after "your chart says".
HEARSAY = re.compile(
    r"(?:\b(?:sent|wrote|got|received|forwarded)\b|发来|发给我|收到)[^\n:]{0,30}: *\n(?s:.*)"
    r"|\b(?:chart|guide|site|website|app|calculator) (?:says|reckons|thinks|claims|suggests)[^,.;]*"
    r"|尺码表(?:说|显示|上写)[^,;。]*"
)
# 上司的电话是…, 年会的地点是…: the sentence gives what it tells of an owner other than 我.
OWNED = re.compile(rf"(?<!我)(?<!我们)(?<!本人)(?<!自己)(?<!现在)(?<!我家)(?<![住新在])的[{HAN}]{{1,4}}[是在为]$")
ACQUAINTANCE = re.compile("我们?的?(?:上司|下属|上级|下级|经理|主管|老师|学生|师傅|徒弟|婶婶|嫂子|姑父|姨父|姐夫|妹夫)")
AFTERTHOUGHT = 24  # bytes: "I'm a 41, I think"


@dataclass(frozen=True)
class Passage:
    """A message. Rules read `folded`; values are cut from `text`, at the same offsets."""

    text: str

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def people(self) -> list[Mention]:
        return mentions.find(self.folded)

    def parts(self, end: re.Pattern[str]) -> list[tuple[int, int]]:
        ends = [0, *(match.end() for match in end.finditer(self.folded)), len(self.folded)]
        return [(start, stop) for start, stop in pairwise(ends) if self.folded[start:stop].strip()]

    def around(self, at: int, end: re.Pattern[str] = CLAUSE_END) -> tuple[int, int]:
        """The clause, or the sentence, that holds a place."""
        return next((part for part in self.parts(end) if at < part[1]), (0, len(self.folded)))

    def clause(self, at: int) -> str:
        return self.folded[slice(*self.around(at))]

    def sentence(self, at: int) -> str:
        return self.folded[slice(*self.around(at, SENTENCE_END))]


def is_quoted(passage: Passage, start: int, end: int) -> bool:
    """In quotes or in a pasted chat. Quotes around the value alone, as in: call me "Jo", only mark it."""
    quotations = [*CUES["quotation"].finditer(passage.folded), *HEARSAY.finditer(passage.folded)]
    return any(each.start() <= start < each.end() and len(each[0]) > end - start + 3 for each in quotations)


def is_joke(passage: Passage, at: int) -> bool:
    """ "Just kidding" takes back its own sentence and the one before."""
    sentences = [part for part in passage.parts(SENTENCE_END) if at < part[1]][:2]
    near = "".join(passage.folded[start:end] for start, end in sentences)
    return has("joke", near) and not has("earnest", near)


def is_supposed(passage: Passage, at: int) -> bool:
    """ "If I lived in Paris", and not "if it helps I'm a 42"."""
    start, _ = passage.around(at)
    ifs = [each.end() for each in CUES["suppose"].finditer(passage.folded, start, at)]
    named = [each for each in passage.people if ifs and ifs[-1] <= each.start < at]
    return len(named) == 1 and named[0].start - ifs[-1] <= 1


def is_strangers(passage: Passage, at: int) -> bool:
    """The last person named in its sentence is a colleague, a recipient or the like."""
    start, _ = passage.around(at, SENTENCE_END)
    named = [each for each in passage.people if each.end <= at and each.who != mentions.PRONOUN]
    by_pronoun = any(each.who == mentions.PRONOUN and start <= each.start < at for each in passage.people)
    return bool(named) and named[-1].kind == mentions.STRANGER and (named[-1].start >= start or by_pronoun)


def describes_another(passage: Passage, start: int, end: int) -> bool:
    """For a name, a place or a phone number, which anybody and anything can have."""
    sentence = passage.folded[passage.around(start, SENTENCE_END)[0] : start]
    after_them = ACQUAINTANCE.split(sentence)
    is_theirs = len(after_them) > 1 and "我" not in after_them[-1]
    follows = ACQUAINTANCE.match(passage.folded, end + 1) or any(
        each.start == end + 1 and each.is_relative for each in passage.people
    )
    introduces = follows and passage.folded[end] == "是"  # 张伟是我的表哥
    return bool(is_theirs or introduces or OWNED.search(sentence))


def is_not_own(passage: Passage) -> bool:
    """ "It's my wife who is allergic, not me"."""
    return bool(NOT_ME.search(passage.folded))


def corrects_a_number(clause: str) -> bool:
    """As "it's 43 not 44" does."""
    return bool(re.search(r"\d,? not (?:an? )?\d|\d码?不是\d", clause))


def is_denied(passage: Passage, at: int) -> bool:
    """The peanuts of "allergic to nickel, not to peanuts"."""
    return bool(DENIAL.search(passage.folded[:at]))


def is_denied_after(passage: Passage, at: int) -> bool:
    """A "not" follows in its clause, other than the one that sets it against another: "blue not red"."""
    after = passage.folded[at : passage.around(max(0, at - 1))[1]].lstrip()
    return has("not", after) and not CUES["not"].match(after) and not has("conjunction", after)


def is_disliked(passage: Passage, at: int) -> bool:
    """Beside a liking, as in "I love teal and I hate beige", the tagger can take the second for another."""
    return bool(DISLIKING.search(passage.folded[:at]))


def turns_down(folded: str, *, bare_no: bool = True) -> bool:
    folded = folded if bare_no else re.sub(r"^\W*(no|不是?)\W", "", folded)
    return any(has(cue, folded) for cue in ("allergy", "avoidance", "not", "condition"))


def is_turned_down(passage: Passage, at: int) -> bool:
    """Food and materials are named all the time. One is avoided only if its clause says so."""
    return turns_down(passage.clause(at))


def is_about_another(passage: Passage) -> bool:
    """It speaks of "he" or "she", and of the writer only as "our"."""
    words = {passage.folded[each.start : each.end] for each in passage.people if each.who == mentions.SELF}
    return words <= {"our"} and any(each.who == mentions.PRONOUN for each in passage.people)


def is_only_asked(passage: Passage, at: int) -> bool:
    """A question that names nobody, such as "is PayPal accepted?", says nothing of the one who asks it."""
    start, end = passage.around(at)
    clause = passage.folded[start:end].strip()
    if re.search(f"[{HAN}] ", passage.folded[at:end]):  # in Chinese, a space ends the clause before the question
        return False
    named = any(passage.around(at, SENTENCE_END)[0] <= each.start < end for each in passage.people)
    return clause.endswith(("?", "吗")) and not named and not has("lasting", clause)


def is_for_one_order(passage: Passage, at: int) -> bool:
    clause, sentence = passage.clause(at), passage.sentence(at)
    return not has("lasting", clause) and (
        has("once", clause) or (has("once", sentence) and not has("lasting", sentence))
    )


def is_for_a_gift(passage: Passage) -> bool:
    """What is spent on one present for somebody is no usual budget."""
    for_somebody = any(each.who not in (mentions.SELF, mentions.PRONOUN) for each in passage.people)
    return for_somebody and bool(GIFT.search(passage.folded)) and not has("lasting", passage.folded)


def is_hedged(passage: Passage, at: int) -> bool:
    """Doubt counts before the value in its own clause, or as an afterthought that ends the sentence."""
    start, end = passage.around(at)
    rest = passage.folded[end : passage.around(at, SENTENCE_END)[1]]
    afterthought = len(rest.encode()) < AFTERTHOUGHT and has("hedge", rest)
    return afterthought or has("hedge", passage.folded[start : min(end, at + 16)])


def is_unasserted(passage: Passage, start: int, end: int, *, personal: bool) -> bool:
    """A wish may have a condition ("if I'm out") or name a neighbour. A fact about a person may not."""
    if is_quoted(passage, start, end) or is_joke(passage, start) or has("instruction", passage.sentence(start)):
        return True
    if has("unreal", passage.folded[passage.around(start, SENTENCE_END)[0] : start]) or is_only_asked(passage, start):
        return True
    return personal and (is_supposed(passage, start) or is_strangers(passage, start))
