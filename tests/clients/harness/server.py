"""A stand-in for a model's HTTP API, on a free loopback port. A module of `apis` supplies the answers."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from .script import Json


@dataclass(frozen=True)
class Response:
    content_type: str
    body: str


def json_response(body: Json) -> Response:
    return Response("application/json", json.dumps(body))


def event_stream(events: Iterable[Json]) -> Response:
    """Server-sent events, each named after its `type`."""
    frames = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response("text/event-stream", "".join(frames))


def data_stream(items: Iterable[str]) -> Response:
    """Server-sent events with no names."""
    return Response("text/event-stream", "".join(f"data: {item}\n\n" for item in items))


@contextmanager
def serve(answer: Callable[[str, Json], Response | None]) -> Iterator[str]:
    """Yield the base URL. `answer` gets each POST's path and body, one at a time; None is a 404."""
    one_at_a_time = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with one_at_a_time:
                response = answer(urlsplit(self.path).path, request)
            if response is None:
                self.send_error(404)
                return
            body = response.body.encode()
            self.send_response(200)
            self.send_header("Content-Type", response.content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: Any) -> None:
            """Keep the access log out of the test report."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
