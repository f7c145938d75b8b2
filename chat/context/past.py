"""A session's past as material for the assembler, in four bounded queries however long the session is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from chat.context import structure, summaries
from chat.context.assembler import TURNS_ACROSS_TOPICS
from chat.context.budget import VERBATIM_TURNS
from chat.context.material import PastTurn, Piece
from chat.context.models import TopicSummary, TurnNote
from chat.context.structure import Importance
from chat.context.summaries import Note
from chat.context.tasks import summarise
from chat.view import View
from memory import exclusions
from sessions_app.cache import Said
from sessions_app.models import Message
from sessions_app.state import State

TOPIC_NOTES = 30
REQUESTS = 60
TOPICS = 10
SUMMARIES_READ = 30
SUMMARISE_AFTER = 16  # turns that no summary covers
OVERRIDES = " (overrides any earlier request that it contradicts)"
OUTDATED = " (since changed by the customer: the newer statement holds)"


@dataclass(frozen=True)
class Recent:
    """A message of the hot copy, with what was answered."""

    message: Said
    answers: list[Said]

    @property
    def answer(self) -> str:
        return "\n".join("(staff) " * (said.role == Message.Role.STAFF) + said.text for said in self.answers)


class Past:
    """Read once for a turn, whatever number of steps it takes."""

    def __init__(self, view: View) -> None:
        self.session = view.session
        found = exclusions.of(view.customer)
        self.withdrawn, self.outdated = found.withdrawn, found.outdated
        paired = pair([said for said in view.history if said.id not in self.withdrawn or _is_customer(said)])
        self.recent = [each for each in paired if each.message.id not in self.withdrawn]
        self.since = paired[0].message.id if paired else view.message.pk
        self.notes = {note.message_id: note for note in self._stored_notes()}
        self.unsaved = self._note_the_rest()
        self.summaries = {
            row.topic: row for row in _summaries(self.session.pk) if row.stands(self.withdrawn | self.outdated)
        }
        self._of_topic: dict[str, list[PastTurn]] = {}

    @property
    def last_topic(self) -> str:
        return self.notes[max(self.notes)].topic if self.notes else structure.GENERAL

    def turns(self, topic: str) -> tuple[PastTurn, ...]:
        """The recent turns, and before them the earlier ones of this topic: a reopened topic comes back in full."""
        if topic not in self._of_topic:
            self._of_topic[topic] = self._earlier_turns(topic)
        recent = [self._turn(self.notes[each.message.id], each.message.text, each.answer) for each in self.recent]
        return (*self._of_topic[topic], *recent)

    def requests(self) -> tuple[Piece, ...]:
        """The latest request, then rules before wishes, the newer first."""
        notes = [note for _, note in sorted(self.notes.items(), reverse=True) if note.request]
        ranked = notes[:1] + sorted(notes[1:], key=lambda note: -note.importance)
        unique = {note.request: note for note in reversed(ranked)}
        return tuple(self._request(note) for note in ranked if unique[note.request] is note)

    def topic_summaries(self, open_topic: str) -> tuple[Piece, ...]:
        """The cached summary of each topic, followed by an extractive one of the turns since."""
        quoted = {each.message.id for each in self.recent[-TURNS_ACROSS_TOPICS:]}
        later = defaultdict(list)
        for note in self._uncovered():
            if note.topic != open_topic and note.message_id not in quoted | self.outdated and note.text:
                later[note.topic].append(note)
        ends = {topic: summary.last_id for topic, summary in self.summaries.items() if summary.text}
        ends |= {topic: notes[-1].message_id for topic, notes in later.items()}
        if sum(turn.topic == open_topic for turn in self.turns(open_topic)) <= VERBATIM_TURNS:
            ends.pop(open_topic, None)
        return tuple(self._summary(topic, later[topic]) for topic in sorted(ends, key=lambda t: -ends[t])[:TOPICS])

    def extend(self, view: View, understood: Sequence[str], state: State, reply: Message, *, used_tools: bool) -> None:
        """Store the finished turn's structure, inside its transaction, and ask for summaries when they are due."""
        topic = structure.topic_of(understood, state.order_id, self.last_topic)
        note = _note(view.message.pk, view.text, reply.pk, reply.text, topic, used_tools=used_tools)
        rows = [TurnNote(session=self.session, **each._asdict()) for each in (*self.unsaved, note)]
        TurnNote.objects.bulk_create(rows, ignore_conflicts=True)
        if len(self._uncovered()) >= SUMMARISE_AFTER:
            summarise.enqueue(self.session.pk, customer_id=self.session.customer_id)

    def _stored_notes(self) -> list[Note]:
        rows = _recent_notes_and_requests(self.session.pk, self.since)
        return [self._cleared(note) for note in map(Note._make, rows) if note.message_id not in self.withdrawn]

    def _note_the_rest(self) -> list[Note]:
        """Messages that staff answered, and the fragments of a burst, had no turn of their own."""
        made, topic = [], structure.GENERAL
        for each in self.recent:
            if each.message.id not in self.notes:
                reply_id, answer = (each.answers[0].id, each.answers[0].text) if each.answers else (None, "")
                made.append(_note(each.message.id, each.message.text, reply_id, answer, topic))
                self.notes[each.message.id] = made[-1]
            topic = self.notes[each.message.id].topic
        return made

    def _earlier_turns(self, topic: str) -> list[PastTurn]:
        shown = sum(self.notes[each.message.id].topic == topic for each in self.recent)
        with_texts = _notes_before(self.session.pk, topic, self.since)
        turns = []
        for *fields, said, answered in with_texts[: max(TOPIC_NOTES - shown, 1)]:
            note = self._cleared(Note._make(fields))
            if note.message_id not in self.withdrawn:
                turns.append(self._turn(note, said, answered if note.reply_id else ""))
        return turns[::-1]

    def _cleared(self, note: Note) -> Note:
        return note._replace(reply_id=None, text="", entities=[]) if note.reply_id in self.withdrawn else note

    def _uncovered(self) -> list[Note]:
        covered = {topic: summary.last_id for topic, summary in self.summaries.items()}
        latest = (self.notes[each.message.id] for each in self.recent)
        return [note for note in latest if note.message_id > covered.get(note.topic, 0)]

    def _turn(self, note: Note, said: str, answered: str) -> PastTurn:
        text = note.text or structure.describe(said).note
        turn = PastTurn(note.message_id, said, answered, text, note.topic, note.importance)
        return replace(turn, said=said + OUTDATED, note=text + OUTDATED) if turn.id in self.outdated else turn

    def _request(self, note: Note) -> Piece:
        remark = OUTDATED if note.message_id in self.outdated else OVERRIDES if note.overrides else ""
        return Piece(f"turn:{note.message_id}", f'#{note.message_id} "{note.request}"{remark}')

    def _summary(self, topic: str, later: list[Note]) -> Piece:
        cached = self.summaries[topic].text if topic in self.summaries else ""
        text = " Then: ".join(filter(None, [cached, summaries.extractive(later) if later else ""]))
        numbers = ", ".join(structure.identifiers(text))
        return Piece(f"topic:{topic}", f"{topic}: {text}", f"{topic}: discussed earlier. {numbers}")


def _summaries(session_id: UUID) -> QuerySet[TopicSummary]:
    return TopicSummary.objects.filter(session=session_id).order_by("-last_id")[:SUMMARIES_READ]


def _recent_notes_and_requests(session_id: UUID, since: int) -> QuerySet[TurnNote, tuple[Any, ...]]:
    """A request is kept in view however old it is."""
    mine = TurnNote.objects.filter(session=session_id)
    requests = mine.filter(importance__gte=Importance.WISH).order_by("-importance", "-pk").values("pk")[:REQUESTS]
    wanted = mine.filter(pk__gte=since).values("pk"), TurnNote.objects.filter(pk__in=requests).values("pk")
    return TurnNote.objects.filter(pk__in=wanted[0].union(wanted[1])).order_by("pk").values_list(*Note._fields)


def _notes_before(session_id: UUID, topic: str, since: int) -> QuerySet[TurnNote, tuple[Any, ...]]:
    rows = TurnNote.objects.filter(session=session_id, topic=topic, pk__lt=since).order_by("-pk")
    return rows.values_list(*Note._fields, "message__text", "reply__text")[:TOPIC_NOTES]


def _note(message_id: int, said: str, reply_id: int | None, answer: str, topic: str, used_tools: bool = False) -> Note:
    made = structure.describe(said, answer, used_tools=used_tools)
    return Note(message_id, reply_id, topic, made.entities, made.importance, made.overrides, made.request, made.note)


def pair(history: Sequence[Said]) -> list[Recent]:
    paired: list[Recent] = []
    for said in history:
        if _is_customer(said):
            paired.append(Recent(said, []))
        elif paired:
            paired[-1].answers.append(said)
    return paired


def _is_customer(said: Said) -> bool:
    return said.role == Message.Role.CUSTOMER
