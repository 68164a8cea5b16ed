"""A chat-completions server on loopback, for the faults that no real one shows on demand."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUBMIT = '{"command": "submit"}'


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})
    pause: float | None = None
    """Seconds between one character of the body and the next."""


def says(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    usage = {"prompt_tokens": 11, "completion_tokens": 7}
    return Answer(
        {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
    )


def calls(*made, finish_reason="tool_calls"):
    """Each call is an id, a name and the arguments as text."""
    tool_calls = [
        {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
        for call_id, name, arguments in made
    ]
    return says(None, finish_reason, tool_calls=tool_calls)


def refuses(status, message, **details):
    return Answer({"error": {"message": message, **details}}, status)


class Provider:
    """Gives its `answers` in turn, and then repeats the last. An answer may be a function."""

    def __init__(self, *answers):
        self.answers = list(answers) or [SUBMIT]
        self.requests, self.headers, self.paths = [], [], []

    def __enter__(self):
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                provider.headers.append(self.headers)
                provider.paths.append(self.path)
                answer = provider.answer(request)
                text = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
                self.send_response(answer.status)
                for name, value in {**answer.headers, "Content-Length": len(text.encode())}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                for piece in [text] if answer.pause is None else text:
                    self.wfile.write(piece.encode())
                    time.sleep(answer.pause or 0)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *arguments: None  # A client may hang up on purpose.
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.requests.append(request)
        answer = self.answers[min(len(self.requests), len(self.answers)) - 1]
        answer = answer(request) if callable(answer) else answer
        return says(answer) if isinstance(answer, str) else answer
