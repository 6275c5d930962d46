"""A model on loopback that keeps what it is sent, and answers from a script.

The script is a list of tool calls, each `{"name": ..., "input": ...}`. The model makes one in each
reply, and when none is left it ends the turn with one word. A string in the list ends a turn with
that text.
"""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORD = "ok"
TOKENS = {"input_tokens": 1, "output_tokens": 1}


def named_events(events):
    return "".join(
        f"event: {name}\ndata: {json.dumps({'type': name} | fields)}\n\n"
        for name, fields in events.items()
    )


def anthropic_reply(call, name):
    if isinstance(call, str):
        reason, opening = "end_turn", {"type": "text", "text": ""}
        rest = {"type": "text_delta", "text": call}
    else:
        reason = "tool_use"
        opening = {"type": reason, "id": f"toolu_{name}", "name": call["name"], "input": {}}
        rest = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    message = {"id": name, "type": "message", "role": "assistant", "model": "none"}
    return named_events(
        {
            "message_start": {"message": message | {"content": [], "usage": TOKENS}},
            "content_block_start": {"index": 0, "content_block": opening},
            "content_block_delta": {"index": 0, "delta": rest},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": reason}, "usage": TOKENS},
            "message_stop": {},
        }
    )


def openai_reply(call, name):
    if isinstance(call, str):
        content = [{"type": "output_text", "text": call}]
        item = {"id": name, "type": "message", "role": "assistant", "content": content}
    else:
        item = {"call_id": name, "name": call["name"]}
        # A tool such as `apply_patch` takes plain text, and is of another type.
        if isinstance(call["input"], str):
            item |= {"type": "custom_tool_call", "input": call["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call["input"])}
    return named_events(
        {
            "response.output_item.done": {"item": item},
            "response.completed": {"response": {"id": name}},
        }
    )


def google_reply(call, _name):
    if isinstance(call, str):
        part = {"text": call}
    else:
        part = {"functionCall": {"name": call["name"], "args": call["input"]}}
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    return f"data: {json.dumps({'candidates': [candidate]})}\n\n"


# By the end of the address.
REPLIES = {
    "/messages": anthropic_reply,
    "/responses": openai_reply,
    ":streamGenerateContent": google_reply,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        address = self.path.partition("?")[0]
        reply = next((reply for end, reply in REPLIES.items() if address.endswith(end)), None)
        if reply is None:
            self.send_error(404)
            return
        stream = self.server.answer(json.loads(body), reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)


class Model(ThreadingHTTPServer):
    def __init__(self, calls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.calls = iter(calls)
        self.requests = []

    def answer(self, request, reply):
        # A request that offers no tools is a chore, such as finding a title. Codex makes none.
        if not request.get("tools") and reply is not openai_reply:
            return reply(WORD, "chore")
        self.requests.append(request)
        return reply(next(self.calls, WORD), f"reply{len(self.requests)}")


@contextmanager
def serving(calls=()):
    with Model(calls) as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
