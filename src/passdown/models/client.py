"""A chat model behind an OpenAI-compatible endpoint."""

import json
import re
import threading
import time
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from passdown import checks
from passdown.errors import InvalidInput, Unavailable
from passdown.models.replies import Messages, Refused
from passdown.settings.model import DEFAULT_WAIT

if TYPE_CHECKING:
    import openai

DEEPSEEK_URL, OPENAI_URL = "https://api.deepseek.com", "https://api.openai.com/v1"
INSTALL = "a chat model needs the llm extra: run `pip install '.[llm]'` in passdown's folder"

_RETRIED = (429, 500, 503)
_PAUSES = (0.5, 1.5)
"""Seconds before the second try and the third."""
_MOST_TOKENS, _MOST_BYTES = 1024, 2_000_000
_MEANINGS = {
    400: "the request was refused",
    401: "the key was refused",
    402: "the account has no balance",
    403: "the key may not do this",
    404: "no such model, or the URL lacks /v1",
    422: "a parameter was refused",
    429: "too many requests",
    500: "a server error",
    503: "the server is overloaded",
}
_OUR_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
_OUR_HEADERS |= {"x-stainless-raw-response"}  # the package reads this back from its own request


class EndpointError(Unavailable):
    """Its message is ours alone. A server's own words may echo the key or the prompt, so they are never passed on."""


class ChatModel:
    """The model `name` at `url`. It sends the `key` given here, and none from the environment.

    `options` are added to each request's body; None for one leaves it out.
    """

    def __init__(
        self, name: str, *, url: str, key: str | None = None, options: Mapping[str, object] | None = None
    ) -> None:
        self.name, self.url = checks.name(name, "the model's name"), checked_url(url)
        if not (key is None or (isinstance(key, str) and key.strip().isascii() and key.strip().isprintable())):
            raise InvalidInput("the model's key must be a string of printable ASCII characters")
        if not isinstance(options, Mapping | None):
            raise InvalidInput(f"the model's options must be a JSON object, not {type(options).__name__}")
        checks.json_text(dict(options or {}), "the model's options")
        chosen = {**_usual_options(self.name, self.url), **(options or {})}
        self.options = {name: value for name, value in chosen.items() if value is not None}
        self._key = (key or "").strip()
        self._client: openai.OpenAI | None = None
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"ChatModel({self.name!r}, url={self.url!r})"

    def __call__(self, messages: Messages, *, as_json: bool = False, wait: float = DEFAULT_WAIT) -> str:
        """The reply's text. Raises `Unavailable`, or `TimeoutError` after `wait` seconds."""
        deadline, client = time.monotonic() + wait, self.prepare()
        import openai

        body = {**({"response_format": {"type": "json_object"}} if as_json else {}), **self.options}
        pauses = list(_PAUSES)
        while True:
            try:
                return _content(self._post(client, messages, body, deadline))
            except openai.APIStatusError as error:
                status, asked = error.status_code, error.response.headers.get("retry-after", "")
            pause = max(pauses.pop(0), int(asked[:9]) if asked.isdecimal() else 0) if pauses else wait
            if status not in _RETRIED or time.monotonic() + pause >= deadline:
                meaning = f" ({_MEANINGS[status]})" if status in _MEANINGS else ""
                raise EndpointError(f"{self.url} answered {status}{meaning}")
            time.sleep(pause)

    def prepare(self) -> "openai.OpenAI":
        """Import the client, which takes a second or so. It connects to nothing yet."""
        with self._lock:
            if self._client is None:
                if not find_spec("openai"):
                    raise EndpointError(INSTALL)
                import openai

                local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
                http = openai.DefaultHttpxClient(
                    follow_redirects=False, trust_env=not local, event_hooks={"request": [self._sign]}
                )
                self._client = openai.OpenAI(api_key="unused", base_url=self.url, max_retries=0, http_client=http)
                self._client.chat.completions  # noqa: B018  (imported on first use)
            return self._client

    def close(self) -> None:
        with self._lock:
            client, self._client = self._client, None
        if client:
            client.close()

    def _sign(self, request: Any) -> None:
        """The package adds headers from OPENAI_* variables, which do not belong to this endpoint."""
        for name in set(request.headers) - _OUR_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _post(self, client: "openai.OpenAI", messages: Any, body: Mapping[str, object], deadline: float) -> bytes:
        import openai

        received = bytearray()
        try:
            with client.chat.completions.with_streaming_response.create(
                model=self.name, messages=messages, extra_body=body, timeout=max(deadline - time.monotonic(), 0.001)
            ) as response:
                # A busy DeepSeek sends blank lines for minutes, so the socket's own timeout never comes.
                for chunk in response.iter_bytes():
                    received += chunk
                    if time.monotonic() > deadline or len(received) > _MOST_BYTES:
                        break
        except openai.APIStatusError:
            raise
        except Exception as error:  # noqa: BLE001  (in mid-body, the HTTP library's own errors come through)
            if time.monotonic() < deadline:
                raise EndpointError(f"{self.url} cannot be reached ({_cause(error)})") from None
        if time.monotonic() >= deadline:
            raise TimeoutError
        return bytes(received)


def checked_url(url: object) -> str:
    """The URL is shown in errors and health, so it may hold no secret, and a bad one is not repeated."""
    given = checks.name(url, "the model's URL").strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(given)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not given.isprintable() or " " in given:
        raise InvalidInput("the model's URL must look like http://localhost:11434/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InvalidInput("the model's URL must hold no user, password or query; give the key on its own")
    return given


def same_service(url: str, other: str) -> bool:
    return urlsplit(url.lower())[:2] == urlsplit(other)[:2]


def _usual_options(name: str, url: str) -> dict[str, object]:
    if same_service(url, OPENAI_URL) or re.match("gpt-[5-9]", name):
        # Its reasoning models refuse max_tokens and temperature, and count their thinking against the limit.
        return {"max_completion_tokens": 4 * _MOST_TOKENS}
    usual: dict[str, object] = {"max_tokens": _MOST_TOKENS, "temperature": 0}
    if same_service(url, DEEPSEEK_URL) or name.startswith(("deepseek-flash", "deepseek-v4")):
        usual["thinking"] = {"type": "disabled"}  # on by default, and it would spend the time and the tokens
    return usual


def _content(body: bytes) -> str:
    try:
        choice = json.loads(body)["choices"][0]
        content, finish = choice["message"]["content"], choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise EndpointError("the endpoint's reply is not a chat completion") from None
    if finish in ("length", "content_filter", "insufficient_system_resource"):
        raise Refused("it is cut off")
    return content if isinstance(content, str) else ""


def _cause(error: BaseException) -> str:
    """The name of the deepest error, such as ConnectionRefusedError."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return type(error).__name__
