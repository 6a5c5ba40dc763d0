"""A chat server on loopback that keeps count, and can be told to misbehave."""

import base64
import json
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    body: dict
    headers: dict
    number: int
    arrived: float = field(default_factory=time.monotonic)

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        content = self.body["messages"][0]["content"]
        return content if isinstance(content, str) else content[0]["text"]

    @property
    def images(self):
        content = self.body["messages"][0]["content"]
        parts = [] if isinstance(content, str) else content[1:]
        return [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts]

    @property
    def keys(self):
        """The keys of the JSON that was asked for."""
        form = self.body.get("response_format")
        return list(form["json_schema"]["schema"]["properties"]) if form else []

    @property
    def stage(self):
        return "extract" if "facing" in self.keys else "judge" if self.keys else "draw"


@dataclass
class Raw:
    """Exactly these pieces, then the connection closes. A number among them is a pause in seconds.

    With no status, the pieces must give the status line and the headers themselves.
    """

    pieces: list
    status: int | None = 200
    headers: dict = field(default_factory=dict)


def event(payload):
    return b"data: " + json.dumps(payload, ensure_ascii=False).encode() + b"\n\n"


def delta(text, finish=None, **about):
    return event({"choices": [{"delta": {"content": text}, "finish_reason": finish}], **about})


def stream(text, finish="stop", cost=0.01, usage=None, **about):
    usage = {"prompt_tokens": 10, "completion_tokens": 90} if usage is None else usage
    usage = usage | ({} if cost is None else {"cost": cost})
    pieces = [
        b": keep-alive\n\n",
        delta(text[: len(text) // 2], **about),
        delta(text[len(text) // 2 :], finish),
    ]
    return Raw([*pieces, event({"choices": [], "usage": usage}), b"data: [DONE]\n\n"])


def error(status, message="it went wrong", headers=None, **fields):
    return Raw([json.dumps({"error": {"message": message, **fields}}).encode()], status, headers or {})


def plausible(request):
    """A drawing unlike any other, or the JSON that was asked for."""
    if request.stage == "draw":
        colour = f"#{zlib.crc32(str(request.number).encode()) % 0xDDDDDD:06x}"
        return f'<svg viewBox="0 0 99 99"><circle cx="50" cy="50" r="40" fill="{colour}"/></svg>'
    if request.stage == "extract":
        return json.dumps(dict(zip(request.keys, ["pelican", "bicycle", "left", ["sun"]], strict=True)))
    seed = zlib.crc32(request.images[0])
    values = [["a flaw"], [], [], *(1 + (seed >> shift) % 5 for shift in (0, 8, 16))]
    return json.dumps(dict(zip(request.keys, values, strict=True)))


class ChatServer(ThreadingHTTPServer):
    """`respond(request)` gives the reply's text, or a Raw. `pages` holds what a GET finds, by path."""

    request_queue_size = 1024
    block_on_close = False

    def __init__(self, respond=plausible):
        super().__init__(("127.0.0.1", 0), Handler)
        self.respond, self.pages = respond, {}
        self.requests, self.flying, self.most_flying = [], 0, 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def provider(self, **settings):
        """Its entry in a config, under the name `lab`."""
        return {"name": "lab", "base_url": self.url, **settings}

    def script(self, *replies):
        """Give these in turn, and the last from then on."""
        first = len(self.requests)
        self.respond = lambda request: replies[min(request.number - first, len(replies) - 1)]

    def take(self):
        """The requests since the last time of asking."""
        taken, self.taken = self.requests[getattr(self, "taken", 0) :], len(self.requests)
        return taken

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path, error(404))
        self.answer(page if isinstance(page, Raw) else Raw([json.dumps(page).encode()]))

    def do_POST(self):
        server, data = self.server, self.rfile.read(length := int(self.headers["Content-Length"]))
        if len(data) < length:  # The client was killed while it sent.
            return
        with server.lock:
            server.requests.append(
                request := Request(json.loads(data), dict(self.headers), len(server.requests))
            )
            server.flying += 1
            server.most_flying = max(server.most_flying, server.flying)
        try:
            reply = server.respond(request)
        finally:
            with server.lock:
                server.flying -= 1
        self.answer(reply if isinstance(reply, Raw) else stream(reply, model=request.model))

    def answer(self, raw):
        with suppress(OSError):
            if raw.status:
                self.send_response(raw.status)
                for name, value in ({"Content-Type": "text/event-stream"} | raw.headers).items():
                    self.send_header(name, value)
                self.end_headers()
            for piece in raw.pieces:
                self.wfile.write(piece) if isinstance(piece, bytes) else time.sleep(piece)

    def log_message(self, *_):
        pass
