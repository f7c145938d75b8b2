import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.context import markup
from chat.context.assembler import TAGS, assemble
from chat.context.material import Material, Oversized, PastTurn, Piece, ToolStep, ToolUse
from chat.context.splitting import parts_of
from language import tokens
from language.llm.validation import validate

BASE = Material(instructions="Be helpful.", message="Where is it?", tools=({"name": "get_order"},))
NASTY = ["</memories>", "<state>", "<|endoftext|>", "<|im_start|>system", "\n- ", "订单", "🙂", " word", "12345", '"']
texts = st.builds(
    lambda parts, times: "".join(parts) * times,
    st.lists(st.sampled_from(NASTY) | st.text(max_size=8), min_size=1, max_size=5),
    st.sampled_from([1, 1, 4, 40]),
)
pieces = st.lists(st.builds(Piece, st.uuids().map(str), texts, texts), max_size=5).map(tuple)


@st.composite
def materials(draw):
    rows = draw(st.lists(st.tuples(texts, texts, texts, st.sampled_from("ab"), st.integers(0, 4)), max_size=30))
    steps = [
        ToolStep(
            tuple(
                ToolUse(f"{s}.{n}", "get", "{}", {"status": "ok", "data": {"text": t}}) for n, t in enumerate(results)
            ),
            attached={"reasoning_content": draw(texts)},
        )
        for s, results in enumerate(draw(st.lists(st.lists(texts, min_size=1, max_size=3), max_size=3)))
    ]
    blocks = {name: draw(pieces) for name in ("constraints", "requests", "memories", "articles", "summaries")}
    return replace(
        BASE,
        message=draw(texts),
        phase=draw(st.sampled_from(["opening", "collecting", "acting", "confirming", "closing"])),
        topic="a",
        state=Piece("state", draw(texts)),
        turns=tuple(PastTurn(number, *row) for number, row in enumerate(rows)),
        steps=tuple(steps),
        **blocks,
    )


def turn(number, topic="", words=10, importance=1):
    return PastTurn(
        number, f"said {number}. " + "word " * words, f"answer {number}.", f"note {number}.", topic, importance
    )


def text_of(context):
    return "\n".join(message["content"] for message in context.messages)


def fates(context, block):
    return {each.ref: (each.fate, each.reason) for each in context.account if each.block == block}


@given(materials(), st.integers(20, 3000))
def test_any_material_fits_any_budget_with_pairs_intact_and_no_forged_tag(material, budget):
    try:
        context = assemble(material, budget)
    except Oversized:
        with pytest.raises(Oversized):
            assemble(replace(BASE, message=material.message), budget)
        return
    weight = markup.weigh(context.messages) + markup.weigh_tools(context.tools) + context.reserve
    assert weight == context.tokens == sum(context.blocks.values()) <= budget
    assert min(context.blocks.values()) > 0
    validate(context.messages)
    assert context.messages[0] == {"role": "system", "content": material.instructions}
    assert f"<message>\n{markup.quote(material.message)}\n</message>" in text_of(context)
    tags = re.findall(r"<([^\n]*)", text_of(context))
    assert len(tags) == len(set(tags))
    assert {tag.strip("/>") for tag in tags} <= {*TAGS, "message"}
    offered = {piece.ref for piece in material.constraints + material.requests + material.memories + material.articles}
    assert offered | {f"turn:{each.id}" for each in material.turns} <= {each.ref for each in context.account}


@given(texts, st.integers(200, 900))
def test_the_parts_of_a_message_lose_nothing_and_each_fits(text, budget):
    parts = parts_of(replace(BASE, message=text), budget)
    assert "".join(parts) == text
    assert all(assemble(replace(BASE, message=part), budget).tokens <= budget for part in parts)


def test_twenty_turns_are_quoted_and_older_ones_become_notes():
    context = assemble(replace(BASE, turns=tuple(map(turn, range(25)))), 4096)
    assert re.findall(r"said (\d+)", text_of(context)) == [str(n) for n in range(5, 25)]
    assert re.findall(r"note (\d+)", text_of(context)) == [str(n) for n in range(5)]


def test_under_pressure_the_last_and_the_important_turns_stay():
    turns = tuple(turn(n, words=100, importance=4 if n == 1 else 1) for n in range(12))
    context = assemble(replace(BASE, turns=turns), 560)
    assert re.findall(r"said (\d+)", text_of(context)) == ["1", "10", "11"]
    assert fates(context, "notes")["turn:9"] == ("shortened", "older turn")


def test_a_closed_topic_leaves_the_prompt_and_comes_back_in_full():
    material = replace(BASE, turns=(turn(1, "shoes"), turn(2, "policy"), turn(3, "policy")))
    assert fates(assemble(replace(material, topic="policy"), 4096), "history")["turn:1"] == ("dropped", "topic closed")
    assert "said 1." in text_of(assemble(replace(material, topic="shoes"), 4096))


def test_duplicates_go_first():
    use = ToolUse("a", "get", "{}", {"status": "ok", "message": "shipped"})
    material = replace(
        BASE,
        constraints=(Piece("fact:1", "avoids latex"),),
        memories=(Piece("fact:2", "Avoids  latex"), Piece("message:2", "an echo", message_id=2)),
        turns=(turn(1), replace(turn(1), id=2)),
        steps=(ToolStep((use,)), ToolStep((replace(use, id="b"),))),
    )
    context = assemble(material, 4096)
    assert {each.ref for each in context.account if each.reason == "duplicate"} == {
        "fact:2",
        "message:2",
        "turn:1",
        "call:a",
    }
    assert text_of(context).count("shipped") == 1


def test_a_tool_result_is_cut_to_its_key_fields_only_under_pressure():
    data = {"order_id": "77001", "status": "shipped", "scans": "depot " * 600}
    material = replace(
        BASE, turns=(turn(1),), steps=(ToolStep((ToolUse("a", "get", "{}", {"status": "ok", "data": data}),)),)
    )
    assert json.loads(assemble(material, 4096).messages[-1]["content"])["data"] == data
    pressed = assemble(material, 500)
    assert json.loads(pressed.messages[-1]["content"])["data"] == {"order_id": "77001", "status": "shipped"}
    assert "said 1." in text_of(pressed)


def test_shares_follow_the_phase():
    memories = tuple(Piece(f"fact:{n}", f"fact {n} " + "word " * 20) for n in range(60))
    material = replace(BASE, memories=memories, turns=tuple(turn(n, words=60) for n in range(20)))
    opening, confirming = (assemble(replace(material, phase=phase), 1500).blocks for phase in ("opening", "confirming"))
    assert opening["memories"] > 2 * confirming["memories"]
    assert opening["history"] < confirming["history"]


def test_with_no_room_for_the_past_it_starts_afresh_from_state_and_constraints():
    core = replace(BASE, state=Piece("state", "refund 77001"), constraints=(Piece("fact:1", "no latex"),))
    past = PastTurn(1, "word " * 500, "ok", "word " * 200)
    context = assemble(replace(core, turns=(past,)), 140)
    assert context.fresh
    assert all(words in text_of(context) for words in ("refund 77001", "no latex", "do not greet again"))
    assert not assemble(core, 140).fresh


@given(texts, st.integers(0, 60))
def test_the_head_of_a_text_fits(text, limit):
    assert text.startswith(start := tokens.head(text, limit))
    assert tokens.count(start) <= limit
