"""A chat server that takes 128 calls at once, and answers with real drawings after a model-like wait."""

import argparse
import asyncio
import json
import random
import re
from itertools import count
from pathlib import Path

SLOTS = 128
WAIT_S = {"judge": 1.0, "extractor": 0.3}
DRAWING_WAIT_S = 6.0
STREAMED_PIECES = 20
USAGE = {"prompt_tokens": 100, "completion_tokens": 900, "total_tokens": 1000, "cost": 0.01}


class Server:
    def __init__(self, drawings: list[str], latency: float) -> None:
        self.drawings, self.latency = drawings, latency
        self.slots, self.numbers, self.dice = asyncio.Semaphore(SLOTS), count(), random.Random(0)
        self.calls, self.waited_s = 0, 0.0

    def text(self, model: str) -> str:
        if model == "extractor":
            facing = self.dice.choice(["left", "right"])
            return json.dumps(
                {"animal": "pelican", "vehicle": "bicycle", "facing": facing, "elements": ["sun"]}
            )
        if model == "judge":
            aspects = ["animal", "vehicle", "action"]
            ratings = {f"{aspect}_rating": self.dice.randint(2, 5) for aspect in aspects}
            return json.dumps({f"{aspect}_defects": ["a loose part"] for aspect in aspects} | ratings)
        # A mark of its own on each drawing, so that no cache can save a render or a call.
        number = next(self.numbers)
        mark = f'<rect x="48%" y="48%" width="4%" height="4%" fill="#{number * 97:06x}"/></svg>'
        return f"```svg\n{self.drawings[number % len(self.drawings)].rpartition('</svg>')[0]}{mark}\n```"

    async def answer(self, body: bytes) -> tuple[str, list[str]]:
        request = json.loads(body)
        model = request["model"]
        async with self.slots:
            wait = WAIT_S.get(model, DRAWING_WAIT_S) * self.dice.uniform(0.5, 1.5) * self.latency
            await asyncio.sleep(wait)
        self.calls, self.waited_s = self.calls + 1, self.waited_s + wait
        text, about = self.text(model), {"id": "1", "created": 0, "model": model}
        if not request.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            return "application/json", [json.dumps(about | {"choices": [choice], "usage": USAGE})]
        size = len(text) // STREAMED_PIECES + 1
        choices = [{"delta": {"content": text[at : at + size]}} for at in range(0, len(text), size)]
        choices.append({"delta": {}, "finish_reason": "stop"})  # type: ignore[dict-item]
        chunks = [{"choices": [{"index": 0} | choice]} for choice in choices] + [
            {"choices": [], "usage": USAGE}
        ]
        events = [json.dumps(about | chunk) for chunk in chunks]
        return "text/event-stream", [f"data: {event}\n\n" for event in [*events, "[DONE]"]]

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                if length := re.search(rb"(?i)content-length: *(\d+)", head):
                    kind, pieces = await self.answer(await reader.readexactly(int(length[1])))
                else:
                    kind, pieces = (
                        "application/json",
                        [json.dumps({"calls": self.calls, "waited_s": self.waited_s})],
                    )
                chunks = [b"%x\r\n%b\r\n" % (len(data), data) for data in map(str.encode, [*pieces, ""])]
                headers = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nTransfer-Encoding: chunked\r\n\r\n"
                writer.write(b"".join([headers.encode(), *chunks]))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svgs", type=Path, nargs="+")
    parser.add_argument("--latency", type=float, default=1)
    options = parser.parse_args()
    server = Server([path.read_text(encoding="utf-8") for path in options.svgs], options.latency)
    listening = await asyncio.start_server(server.serve, "127.0.0.1", 0, backlog=1024, limit=2**22)
    print(f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}/v1", flush=True)
    await listening.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
