"""A scripted OpenAI-compatible embedding endpoint on loopback. Its model counts letters."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from string import ascii_lowercase

from tests.loopback import in_background


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.requests.append((self.path, self.headers["Authorization"], texts))
        data = [
            {"index": index, "embedding": [text.lower().count(letter) for letter in ascii_lowercase]}
            for index, text in enumerate(texts)
        ]
        status, body = self.server.answer or (200, {"data": data[::-1]})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *args):
        pass


@contextmanager
def embedding_endpoint(settings):
    """Makes it the configured model. Set `.answer` to a status and a body to have it misbehave."""
    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        server.requests, server.answer = [], None
        settings.EMBEDDING_BASE_URL = f"http://127.0.0.1:{server.server_port}/v1/"
        settings.EMBEDDING_MODEL, settings.EMBEDDING_API_KEY = f"letters-{server.server_port}", "key"
        yield server
