"""An OpenAI-compatible endpoint on loopback that answers from a script and records what it is sent.

Turns (requests with tools) take their answers from `script`, small jobs from `small_jobs`; then `default` answers.
"""

import json
import threading
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.loopback import in_background


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def streams(*chunks, done=True):
    def answer(handler):
        handler.begin(200, "text/event-stream")
        for each in chunks:
            handler.send(f"data: {json.dumps(each, ensure_ascii=False)}\n\n")
        handler.send("data: [DONE]\n\n" * done)

    return answer


def says(*pieces, usage=None, finish_reason="stop"):
    last = [{"choices": [], "usage": usage}] if usage else []
    return streams(*(chunk(content=piece) for piece in pieces), chunk(finish_reason), *last)


def calls(*wanted, reasoning=None):
    """Each call is (name, arguments). The arguments come in two pieces, as they do from real servers."""
    chunks = [chunk(reasoning_content=reasoning)] if reasoning else []
    for index, (name, arguments) in enumerate(wanted):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        first = {"index": index, "id": f"call_{index}", "function": {"name": name, "arguments": text[:3]}}
        chunks += [chunk(tool_calls=[first]), chunk(tool_calls=[{"index": index, "function": {"arguments": text[3:]}}])]
    return streams(*chunks, chunk("tool_calls"))


def responds(status, body="", **headers):
    def answer(handler):
        handler.begin(status, "application/json", **headers)
        handler.send(body if isinstance(body, str) else json.dumps(body))

    return answer


def breaks_off(text):
    return streams(chunk(content=text), done=False)


def hangs(keep_alive=True):
    def answer(handler):
        handler.begin(200, "text/event-stream")
        while not handler.server.closing.wait(0.05):
            handler.send(": keep-alive\n\n" * keep_alive)

    return answer


def after(seconds, then):
    def answer(handler):
        handler.server.closing.wait(seconds)
        then(handler)

    return answer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with suppress(ConnectionError):
            self.server.answer_to(self.asked)(self)

    def begin(self, status, kind, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def send(self, text):
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ScriptedLLM(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"LLM_BASE_URL": self.url, "LLM_MODEL": "scripted", "LLM_DRAFTS": "true"}
        self.script, self.small_jobs, self.requests = [], [], []
        self.default = says("Noted, thank you.")
        self.closing = threading.Event()

    @property
    def turns(self):
        return [request for request in self.requests if request.get("tools")]

    def answer_to(self, request):
        self.requests.append(request)
        waiting = self.script if request.get("tools") else self.small_jobs
        return waiting.pop(0) if waiting else self.default


@contextmanager
def serving():
    with in_background(ScriptedLLM()) as server:
        try:
            yield server
        finally:
            server.closing.set()


@pytest.fixture
def endpoint(settings, monkeypatch):
    """The scripted endpoint, configured as this process's model, with short pauses between retries."""
    monkeypatch.setattr("language.llm.client.BACKOFF_SECONDS", (0.01, 0.02))
    with serving() as server:
        settings.LLM_BASE_URL, settings.LLM_MODEL = server.url, f"scripted-{uuid.uuid4().hex[:6]}"
        settings.LLM_DRAFTS = True
        yield server
