"""Material and a budget in; messages and an account of every piece out. No database, no clock."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from chat.context import markup
from chat.context.budget import CORE_SHARE, VERBATIM_TURNS, held_back, reserve_for
from chat.context.material import ChatMessage, Context, Decision, Material, Oversized, PastTurn, Piece
from chat.context.tool_steps import Length, repeated_calls, step_messages
from language import tokens

TAGS = ("summaries", "notes", "articles", "memories", "requests", "constraints", "state")
TURNS_ACROSS_TOPICS = 2
CONTINUED = Piece("continued", "This conversation began earlier. Carry on from the state; do not greet again.")


def assemble(material: Material, budget: int, reserve: int | None = None) -> Context:
    """Raises Oversized if the instructions and the message alone do not fit."""
    reserve = reserve_for(budget) if reserve is None else reserve
    margin = 0
    while True:
        context = _Draft(material, budget, reserve, margin).finish()
        if context.tokens <= budget:
            return context
        # Lines are weighed one by one, and may weigh a little more once joined.
        margin += context.tokens - budget


def split_turns(turns: Sequence[PastTurn], topic: str) -> tuple[list[PastTurn], list[PastTurn]]:
    """The turns of the open topic, with the very last ones whatever their topic; and those of closed topics."""
    last = {turn.id for turn in turns[-TURNS_ACROSS_TOPICS:]}
    open_turns = [turn for turn in turns if turn.topic == topic or turn.id in last]
    return open_turns, [turn for turn in turns if turn.topic != topic and turn.id not in last]


class _Draft:
    """One attempt at filling the budget: the core zone first, then the background, block by block."""

    def __init__(self, material: Material, budget: int, reserve: int, margin: int) -> None:
        self.material, self.budget, self.reserve = material, budget, reserve
        self.system: ChatMessage = {"role": "system", "content": material.instructions}
        remark = f' note="{material.message_remark}"' if material.message_remark else ""
        self.message = f"<message{remark}>\n{markup.quote(material.message)}\n</message>"
        self.blocks = Counter(
            instructions=markup.weigh([self.system]),
            tools=markup.weigh_tools(material.tools),
            message=markup.weigh([{"role": "user", "content": self.message}]),
            reserve=reserve,
        )
        if self.blocks.total() > budget:
            raise Oversized(self.blocks.total() - budget)
        self.room = budget - margin - self.blocks.total()
        self.lines: defaultdict[str, list[str]] = defaultdict(list)
        self.said: set[str] = set()
        self.verbatim: dict[int, PastTurn] = {}
        self.tool_messages: list[ChatMessage] = []
        self.account: list[Decision] = []

    def finish(self) -> Context:
        self.fill_background(self.fill_core())
        fresh = bool(self.material.turns) and not (self.verbatim or self.lines["notes"] or self.lines["summaries"])
        if fresh:
            self.place("state", [CONTINUED], self.room)
        # Notes were placed by importance, and are read in the order of events.
        self.lines["notes"].sort(key=lambda line: int(line.split()[1].strip("#")))
        tagged = {tag: markup.block(tag, self.lines[tag]) + "\n" for tag in TAGS if self.lines[tag]}
        messages = [
            self.system,
            *(message for _, turn in sorted(self.verbatim.items()) for message in markup.turn_messages(turn)),
            {"role": "user", "content": "".join([*tagged.values(), self.message])},
            *self.tool_messages,
        ]
        total = markup.weigh(messages) + self.blocks["tools"] + self.reserve
        blocks = dict(+self.blocks) | {tag: tokens.count(text) for tag, text in tagged.items()}
        blocks["message"] += total - sum(blocks.values())
        return Context(
            messages, list(self.material.tools), self.budget, self.reserve, total, blocks, self.account, fresh
        )

    def fill_core(self) -> list[Piece]:
        """State, hard constraints and the first request take what they need. Returns the requests still waiting."""
        material = self.material
        last_result = sum(markup.weigh(step_messages(step, Length.STATUS_ONLY)) for step in material.steps[-1:])
        held = last_result if last_result <= self.room else 0
        self.place("state", [material.state] if material.state else [], self.room - held)
        self.place("constraints", material.constraints, self.room - held)
        self.place("requests", material.requests[:1], self.room - held)
        core = sum(self.blocks[name] for name in ("instructions", "state", "constraints", "requests"))
        allowance = min(self.room - held, int(self.budget * CORE_SHARE) - core)
        waiting = list(material.requests[1:])
        while waiting and _need(waiting[:1]) <= allowance:
            allowance -= self.place("requests", [waiting.pop(0)], allowance)
        return waiting

    def fill_background(self, requests: list[Piece]) -> None:
        material = self.material
        turns = list(material.turns) if material.every_turn else self.open_turns()
        recent = turns if material.every_turn else turns[-VERBATIM_TURNS:]
        needs = {
            "tool_results": sum(markup.weigh(step_messages(step, Length.FULL)) for step in material.steps),
            "requests": _need(requests),
            "history": sum(markup.weigh(markup.turn_messages(turn)) for turn in recent),
            "summaries": _need(material.summaries),
            "notes": _need(_notes(turns[: -len(recent)])),
            "memories": _need(material.memories),
            "articles": _need(material.articles),
        }
        pressed = sum(needs.values()) > self.room
        if pressed:
            needs["notes"] = _need(_notes(turns))
        held = held_back("acting" if material.steps else material.phase, self.room, needs)

        def allowance(block: str) -> int:
            del held[block]
            return self.room - sum(held.values())

        self.place_tool_steps(allowance("tool_results"), pressed)
        self.place("requests", requests, allowance("requests"))
        self.place_history(recent, allowance("history"))
        self.place("memories", material.memories, allowance("memories"))
        self.place("articles", material.articles, allowance("articles"))
        self.place("summaries", material.summaries, allowance("summaries"))
        as_notes = _by_importance([turn for turn in turns if turn.id not in self.verbatim])
        self.place("notes", _notes(as_notes), allowance("notes"))

    def open_turns(self) -> list[PastTurn]:
        turns, closed = split_turns(self.material.turns, self.material.topic)
        self.account += [Decision("history", f"turn:{turn.id}", "dropped", "topic closed") for turn in closed]
        latest = {(turn.said, turn.answered): turn.id for turn in turns}
        unique = set(latest.values())
        self.account += [
            Decision("history", f"turn:{t.id}", "dropped", "duplicate") for t in turns if t.id not in unique
        ]
        return [turn for turn in turns if turn.id in unique]

    def place(self, block: str, pieces: Iterable[Piece], allowance: int) -> int:
        """Add each piece in the fullest form that fits. Returns the tokens spent."""
        before = self.room
        for piece in pieces:
            self.account.append(self.place_one(block, piece, min(self.room, allowance - (before - self.room))))
        return before - self.room

    def place_one(self, block: str, piece: Piece, allowance: int) -> Decision:
        line = markup.entry(piece.text)
        if line.casefold() in self.said or piece.message_id in self.verbatim:
            return Decision(block, piece.ref, "dropped", "duplicate", 0, piece.score)
        tags = 0 if self.lines[block] else tokens.count(markup.block(block, [])) + 1
        for text in filter(None, (piece.text, piece.short)):
            form = line if text is piece.text else markup.entry(text)
            if (cost := tokens.count(form) + 1 + tags) <= allowance:
                self.said.add(line.casefold())
                self.lines[block].append(form)
                self.spend(block, cost)
                if block == "notes":
                    return Decision(block, piece.ref, "shortened", "older turn", cost)
                fate, reason = ("kept", "") if text is piece.text else ("shortened", "no room")
                return Decision(block, piece.ref, fate, reason, cost, piece.score)
        return Decision(block, piece.ref, "dropped", "no room", 0, piece.score)

    def place_history(self, turns: list[PastTurn], allowance: int) -> None:
        """The last turns, then the others by importance. What does not fit here may still become a note."""
        last, earlier = turns[-TURNS_ACROSS_TOPICS:], turns[:-TURNS_ACROSS_TOPICS]
        for turn in [*reversed(last), *_by_importance(earlier)]:
            if (cost := markup.weigh(markup.turn_messages(turn))) <= allowance:
                allowance -= cost
                self.verbatim[turn.id] = turn
                self.spend("history", cost)
                self.account.append(Decision("history", f"turn:{turn.id}", "kept", "", cost))

    def place_tool_steps(self, allowance: int, pressed: bool) -> None:
        """Newest first, each as long as fits. The newest may take all the room: the reply rests on it."""
        steps = self.material.steps
        repeated = repeated_calls(steps)
        for step in reversed(steps):
            limit = self.room if step is steps[-1] else allowance
            forms = ((length, step_messages(step, length, repeated)) for length in list(Length)[pressed:])
            length, messages = next((form for form in forms if markup.weigh(form[1]) <= limit), (None, []))
            cost = markup.weigh(messages)
            allowance -= cost
            self.tool_messages[:0] = messages
            self.spend("tool_results", cost)
            for use in step.uses:
                fate, reason = ("shortened", "duplicate") if messages and use.id in repeated else TOOL_FATES[length]
                self.account.append(Decision("tool_results", f"call:{use.id}", fate, reason, cost // len(step.uses)))

    def spend(self, block: str, cost: int) -> None:
        self.blocks[block] += cost
        self.room -= cost


TOOL_FATES = {
    Length.FULL: ("kept", ""),
    Length.KEY_FIELDS: ("shortened", "key fields"),
    Length.STATUS_ONLY: ("shortened", "no room"),
    None: ("dropped", "no room"),
}


def _by_importance(turns: Iterable[PastTurn]) -> list[PastTurn]:
    return sorted(turns, key=lambda turn: (turn.importance, turn.id), reverse=True)


def _notes(turns: Iterable[PastTurn]) -> list[Piece]:
    return [Piece(f"turn:{turn.id}", f"#{turn.id} {turn.note}") for turn in turns]


def _need(pieces: Sequence[Piece]) -> int:
    """The tokens that a block of these pieces would take, its tags included."""
    tags = tokens.count(markup.block("constraints", [])) + 3
    return tags + sum(tokens.count(markup.entry(piece.text)) + 1 for piece in pieces) if pieces else 0
