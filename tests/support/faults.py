"""The passing faults that real servers give, by name."""

from support.server import Raw, delta, error, event, stream

PASSING = {
    **{str(status): error(status) for status in (408, 409, 429, 500, 502, 503, 504, 524, 529)},
    "429 with Retry-After": error(429, headers={"Retry-After": "0.05"}),
    "402 in flight": error(402, headers={"Retry-After": "0"}, metadata={"limit_source": "in_flight_budget"}),
    "a proxy's page": Raw([b"<html><h1>Bad Gateway</h1></html>"], 502),
    "a page with status 200": Raw([b"<html>Log in to the network</html>"]),
    "no body": Raw([]),
    "error in a 200": error(200, code=502),
    "error in mid-stream": Raw(
        [delta("<svg"), event({"error": {"code": "server_error", "message": "lost"}})]
    ),
    "error in a choice": Raw([event({"choices": [{"delta": {"content": "<s"}, "error": {"code": 500}}]})]),
    "finish reason error": stream("<svg", finish="error", cost=None),
    "aborted": stream("<svg", finish="abort"),
    "out of resources": stream("<svg", finish="insufficient_system_resource"),
    "hung up": Raw([], status=None),
    "cut stream": Raw([delta("<svg")]),
    "cut in an event": Raw([delta("<svg"), b'data: {"choi']),
    "cut chunk": Raw([b"ff\r\ndata: "], headers={"Transfer-Encoding": "chunked"}),
    "cold start": Raw([b'{"choices": [{"message": {"content": ""}, "finish_reason": null}]}']),
    "no choices": Raw([b'{"choices": []}']),
    "not an object": Raw([b"data: [1]\n\n"]),
    "replayed": Raw(stream("old").pieces, headers={"X-OpenRouter-Cache-Status": "HIT"}),
}
