import json
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def completion(content):
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        status, chunks = self.server.reply(body)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in chunks:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    """Stands in for a model. `reply` makes a status and a body's chunks from a request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, ExitStack() as stack:
        server.requests, server.reply = [], lambda _: (200, [completion("Balzac [1]")])
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        stack.callback(server.shutdown)
        yield server
