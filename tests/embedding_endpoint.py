"""A scripted OpenAI-compatible embedding endpoint on loopback. Its model counts letters."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import ascii_lowercase

from language import embeddings
from tests.loopback import in_background


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.requests.append((self.path, self.headers["Authorization"], texts))
        data = [
            {"index": index, "embedding": [text.lower().count(letter) for letter in self.server.letters]}
            for index, text in enumerate(texts)
        ]
        del data[0]["index"]  # as Gemini does
        usual = self.server.answer or (200, {"data": data[::-1]})
        status, body = (self.server.script.pop(0) if self.server.script else None) or usual
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@contextmanager
def embedding_endpoint(settings):
    """Makes it the configured model. Set `.answer` to a status and a body, or `.script` to several in turn."""
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        server.requests, server.answer, server.script, server.letters = [], None, [], ascii_lowercase
        settings.EMBEDDING_BASE_URL = f"http://127.0.0.1:{server.server_port}/v1/"
        settings.EMBEDDING_MODEL, settings.EMBEDDING_API_KEY = f"letters-{server.server_port}", "key"
        assert embeddings.prepare()
        server.requests.clear()
        yield server
