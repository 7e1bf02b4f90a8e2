"""An HTTP server on a free loopback port, for tests that play a hub or a model server."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        with contextlib.suppress(ConnectionError):  # the client left, as some tests intend
            self.server.respond(self)

    do_HEAD = do_POST = do_GET

    def send(self, content, status=200, headers=None):
        """Answer with bytes as they are, or with anything else as JSON."""
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(respond: Callable[[Exchange], None]) -> Iterator[str]:
    """Yield the server's address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Exchange) as server:
        server.respond = respond
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
