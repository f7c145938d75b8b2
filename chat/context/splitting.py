"""A message too long for one request is taken in parts, each answered in a step of its own."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from chat.context import markup, structure
from chat.context.budget import reserve_for
from chat.context.material import Material, Oversized, PastTurn, Piece
from language import tokens

MESSAGE_SHARE = 0.6  # of what the instructions, the tools and the reply leave
SMALLEST_PART = 50
LAST_BREAK = re.compile(r".*(?:[。！？；\n]|[.!?;]\s)|.*[\s，、]", re.DOTALL)


def with_parts(material: Material, budget: int, answers: Sequence[str]) -> Material:
    """The material for the first part not yet answered. The parts before it become turns of the conversation."""
    parts = parts_of(material, budget)
    if len(parts) == 1:
        return material
    turns, requests = list(material.turns), list(material.requests)
    for index, (part, answer) in enumerate(zip(parts, answers, strict=False)):
        made = structure.describe(part, answer)
        turns.append(
            PastTurn(sys.maxsize - len(parts) + index, part, answer, made.note, material.topic, made.importance)
        )
        requests[:0] = [Piece(f"part:{index + 1}", f'"{made.request}"')] if made.request else []
    return replace(
        material,
        message=parts[len(answers)],
        message_remark=f"part {len(answers) + 1} of {len(parts)} of a long message: answer this part only",
        parts=len(parts),
        turns=tuple(turns),
        requests=tuple(requests),
    )


def parts_of(material: Material, budget: int) -> list[str]:
    """Cut between sentences where possible. Joined, the parts are the message."""
    fixed = tokens.count(material.instructions) + markup.weigh_tools(material.tools) + reserve_for(budget)
    limit = int((budget - fixed) * MESSAGE_SHARE)
    if limit < SMALLEST_PART:
        raise Oversized(int(SMALLEST_PART / MESSAGE_SHARE) + 1 + fixed - budget)
    parts, rest = [], material.message
    while tokens.count(markup.quote(rest)) > limit:
        part = rest
        while (size := tokens.count(markup.quote(part))) > limit:
            part = part[: len(part) * limit // size]
        if (whole := LAST_BREAK.match(part)) and whole.end() > len(part) // 2:
            part = whole.group()
        parts.append(part)
        rest = rest[len(part) :]
    return [*parts, rest]
