"""A loopback server that speaks the chat completions protocol."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop"):
    message = {"role": "assistant", "content": content}
    return {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": finish}]}


class Endpoint(ThreadingHTTPServer):
    """Answers with each of `replies` in turn, then the last again.

    One is a text, a status, a whole body, or a function that is given the request's handler.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.replies, self.requests = f"http://127.0.0.1:{self.server_port}/v1", ["ready"], []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *details):
        """A client that has given up leaves a broken pipe."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        replies, requests = self.server.replies, self.server.requests
        reply = replies[min(len(requests), len(replies) - 1)]
        requests.append(self)
        reply = reply(self) if callable(reply) else reply
        if isinstance(reply, int):  # as real servers do, it repeats the key
            self.send(reply, {"error": {"message": f"refused {self.headers['authorization']}"}})
        elif reply is not None:
            self.send(200, completion(reply) if isinstance(reply, str) else reply)

    def send(self, status, body, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *details):
        pass
