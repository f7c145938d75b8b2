import json
import threading

from playwright.sync_api import expect

from tests import scripted_llm
from tests.live import wait_for
from tests.portal.conftest import type_and_send
from tests.scripted_llm import chunk, says


def test_a_burst_gets_one_answer_which_streams_in(start_server, signed_in):
    burst_sent, draft_seen = threading.Event(), threading.Event()

    def slow(handler):
        burst_sent.wait(60)
        says("An answer to the first fragment alone.")(handler)

    def in_two_parts(handler):
        handler.begin(200, "text/event-stream")
        handler.send(f"data: {json.dumps(chunk(content='We wrap every parcel well. The'))}\n\n")
        draft_seen.wait(60)
        handler.send(f"data: {json.dumps(chunk('stop', content=' boxes are cardboard.'))}\n\ndata: [DONE]\n\n")

    with scripted_llm.serving() as llm:
        llm.script += [slow, in_two_parts]
        page = signed_in(at=start_server(demo=False, **llm.environment))
        type_and_send(page, "a question about packaging")
        expect(page.locator("#draft")).to_be_visible()
        wait_for(lambda: len(llm.script) == 1, "the first request")
        for fragment in ("how do you wrap things", "in wet weather?"):
            type_and_send(page, fragment)
        expect(page.locator("#log .customer")).to_have_count(3)
        burst_sent.set()
        expect(page.locator("#draft")).to_contain_text("We wrap every parcel well.")
        draft_seen.set()
        expect(page.locator("#log .assistant").last).to_contain_text("The boxes are cardboard.")
        expect(page.locator("#log .assistant")).to_have_count(2)
        expect(page.locator("#draft")).to_be_hidden()
