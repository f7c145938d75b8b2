import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shop.articles import formats, passages

PAIRS = [("Do you wrap gifts?", "Yes, for $2."), ("周末发货吗？", "周六发货，周日不发。")]
(Q1, A1), (Q2, A2) = PAIRS
SAME_PAGE = [
    ("faq.md", f"---\ntitle: Help\n---\n# Help\n## {Q1}\n{A1}\n\n##{Q2}\n{A2}"),
    ("faq.md", f"# Help\n**Q: {Q1}**\nA: {A1}\n\n**问：{Q2}**\n答：{A2}"),
    ("faq.md", f"#\xa0{Q1}\n{A1}\n##\u3000{Q2}\n{A2}"),
    ("faq.md", f"**{Q1}**\n\n{A1}\n\n**{Q2}**\n\n{A2}"),
    (
        "faq.HTML",
        f"<title>Help</title><nav>Home</nav><h2>{Q1}</h2><p>{A1}<script>x()</script><h2>{Q2}</h2>{A2}<!-- c -->",
    ),
    ("faq.html", f"<p>Sale!</p><main><details><summary>{Q1}</summary>{A1}</details><dl><dt>{Q2}<dd>{A2}</dl></main>"),
    ("faq.txt", f"Help\nGifts:\nQ: {Q1}\nA: {A1}\n物流：\n问：{Q2}\n答：{A2}"),
    ("faq.txt", f"Q1. {Q1} A: {A1}\n\nShipping\n\n2、问题：{Q2}答：{A2}"),
    ("faq.txt", f"Help\n====\n\n1. {Q1}\n{A1}\n\n2、{Q2}\n\n{A2}"),
    ("faq.csv", f'Our help\n\nid; Question ;ANSWER\n1;{Q1};{A1}\n;;\n2;{Q2};"{A2}"\n'),
    ("faq.tsv", f"答案\t问题\n{A1}\t{Q1}\n{A2}\t{Q2}"),
    ("faq.json", json.dumps({"articles": [{"title": q, "body": f"<p>{a}</p>"} for q, a in PAIRS]})),
    (
        "faq.json",
        json.dumps({"name": "Help", "mainEntity": [{"name": q, "acceptedAnswer": {"text": a}} for q, a in PAIRS]}),
    ),
    ("faq.jsonl", "\n".join(json.dumps({"question": q, "answer": a}) for q, a in PAIRS)),
]


def read(name, text, encoding="utf-8"):
    return [(draft.title, draft.body) for draft in formats.read(name, text.encode(encoding))]


@pytest.mark.parametrize(("name", "text"), SAME_PAGE)
def test_every_layout_and_encoding_gives_the_same_articles(name, text):
    assert read(name, text) == PAIRS
    for encoding in ("utf-8-sig", "utf-16", "gb18030"):
        assert read(name, text.replace("\n", "\r\n"), encoding) == PAIRS


def test_a_heading_keeps_its_parent_and_lists_tables_and_links_stay_readable():
    page = "# Shipping\nWe ship daily.\n## Costs\n| Zone | Fee |\n|-|-|\n| UK | £3 |\n\n1. Pay\n2. [Track](https://example.com)"
    assert read("a.md", page) == [
        ("Shipping", "We ship daily."),
        ("Shipping › Costs", "Zone: UK; Fee: £3\n\n1. Pay\n2. Track (https://example.com)"),
    ]


def test_text_without_a_title_is_named_after_its_file():
    assert read("Opening hours.txt", "We open at nine.") == [("Opening hours", "We open at nine.")]


def test_a_list_inside_an_answer_does_not_start_an_article():
    assert read("a.txt", "How can I pay?\nAny of these:\nVisa\nCash") == [
        ("How can I pay?", "Any of these:\nVisa\nCash")
    ]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.pdf", "x", "a.pdf: Save it as"),
        ("a.md", " \n", "holds no article"),
        ("a.txt", "Q: One?\nQ: Two?\nA: Yes.", "“Q: One.” needs both"),
        ("a.csv", "One?,Yes", "Add a header row"),
        ("a.csv", "question,answer\nOne?,Yes\nTwo?,", "Line 3 needs both"),
        ("a.csv", "question,answer\nOne?,Yes, always", "Line 2 has more cells"),
        ("a.csv", 'question,answer\nOne?,"Yes\nTwo?,No', "quote"),
        ("a.json", '[{"question": "One?", "answer": "Yes"}, {"question": "Two?"}]', r"\$\[1\] needs both"),
        ("a.json", '[{"title": "One", "body": "Yes"}, {"title": "Two"}]', r"\$\[1\] needs both"),
        ("a.json", '[\n{"question": }]', "line 2 column"),
        pytest.param("a.json", "[" * 50_000, "nested too deeply", id="deep json"),
        pytest.param("a.html", "<div>" * 2000, "nested too deeply", id="deep html"),
        pytest.param("a.md", f"# {'x' * 301}\nText.", "too long", id="long title"),
        pytest.param("a.html", "<p>x" * 50_001, "more than 50000 tags", id="many tags"),
        pytest.param("a.md", "*a" * 200_000, "more than 250000 characters", id="long markdown"),
        pytest.param("a.txt", "x" * (formats.MAX_BYTES + 1), "limit of 5 MB", id="large file"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(name, text, complaint):
    with pytest.raises(formats.Unreadable, match=complaint):
        read(name, text)


cell = st.text("ab 中,;\"'\n", min_size=1).map(lambda text: f"x{'y'.join(text)}z")


@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("title", "body"), *rows])
    assert read("a.csv", file.getvalue()) == [(title.replace("\n", " "), body) for title, body in rows]


fragments = [
    "Q:",
    "A:",
    "\n",
    "#",
    "<h1>",
    "<li>",
    "<table>",
    "<tr>",
    "<![",
    "?",
    '"',
    ",",
    "{",
    "question",
    "answer",
    "x",
]


@given(st.lists(st.sampled_from(fragments) | st.text(max_size=3)).map("".join), st.sampled_from(list(formats.READERS)))
def test_any_text_gives_storable_articles_or_a_refusal(text, suffix):
    with suppress(formats.Unreadable):
        assert all(title and body and "\0" not in title + body for title, body in read(f"a{suffix}", text))


@given(st.lists(st.sampled_from(["word " * 30, "字" * 100, ". ", "。", "\n", "\n\n"])).map("".join))
def test_passages_are_short_and_lose_nothing(body):
    pieces = passages.split(body)
    assert "".join("".join(pieces).split()) == "".join(body.split())
    assert all(len(piece.encode()) <= passages.PASSAGE_BYTES for piece in pieces)
