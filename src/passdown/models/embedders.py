"""The three sources of vectors: a local model, an endpoint, and the caller's own."""

import json
from collections.abc import Callable
from pathlib import Path

from passdown.errors import InvalidInput
from passdown.models import embedding_files
from passdown.models.client import ChatModel, EndpointError
from passdown.models.embedding import BATCH, Embedder
from passdown.models.resting import Down, Failed
from passdown.settings import Settings

_METHODS = ("embed_documents", "embed", "encode", "__call__")
_NAMES = ("name", "model_name", "model")
_ABOUT_THE_TEXTS = (400, 413, 422)
_RETRIES = 2


def chosen(settings: Settings, given: object) -> list[Embedder]:
    """In the order that they are tried. Nothing is loaded or connected to yet."""
    found: list[Embedder] = []
    if given is not None:
        found.append(Given(given))
    elif settings.embedding_model:
        found.append(Local(settings.embedding_model))
    if settings.embedding_url and settings.embedding_url_model:
        endpoint = ChatModel(settings.embedding_url_model, url=settings.embedding_url, key=settings.embedding_key)
        found.append(Remote(endpoint, settings.embedding_wait))
    return found


class Local(Embedder):
    def __init__(self, model: str | Path) -> None:
        super().__init__(embedding_files.name_of(model))
        if reason := embedding_files.obstacle(self.name):
            self.trouble = f"{self.name} failed: {reason}"

    def call(self, texts: list[str], *, query: bool) -> object:
        with embedding_files.borrowed("SentenceTransformer", self.name) as model:
            encode = model.encode_query if query else model.encode_document
            return encode(texts, batch_size=BATCH, show_progress_bar=False)


class Remote(Embedder):
    """It borrows a chat model's client, which sends the given key and nothing from the environment."""

    def __init__(self, endpoint: ChatModel, wait: float) -> None:
        super().__init__(f"{endpoint.name} at {endpoint.url}")
        self._endpoint, self._wait = endpoint, wait

    def call(self, texts: list[str], *, query: bool) -> object:
        try:
            client = self._endpoint.prepare()
        except EndpointError:
            raise Down(embedding_files.INSTALL) from None
        import openai

        # A batch may sit out a rate limit; someone is waiting for a single text.
        client = client.with_options(timeout=self._wait, max_retries=_RETRIES if len(texts) > 1 else 0)
        try:
            body = {"model": self._endpoint.name, "input": texts, "encoding_format": "float"}
            reply = client.post("/embeddings", body=body, cast_to=bytes)
        except openai.APIStatusError as error:  # the server's own words may echo the key or a text
            kind = Failed if error.status_code in _ABOUT_THE_TEXTS else Down
            raise kind(f"it answered {error.status_code} {error.response.reason_phrase:.40}") from None
        except openai.APITimeoutError:
            raise Down(f"it did not answer within {self._wait:g} s") from None
        except openai.APIConnectionError:
            raise Down("it cannot be reached") from None
        try:
            rows = sorted(json.loads(reply)["data"], key=lambda row: row.get("index") or 0)
            return [row["embedding"] for row in rows]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Down("its reply is not a list of embeddings") from None

    def close(self) -> None:
        self._endpoint.close()


class Given(Embedder):
    def __init__(self, given: object) -> None:
        method = next((each for name in _METHODS if callable(each := getattr(given, name, None))), None)
        if method is None or isinstance(given, str | type):
            hint = "; name a model with Settings(semantic=True, embedding_model=...)" * isinstance(given, str | Path)
            raise InvalidInput(
                "embedder must be a function from a list of texts to their vectors, or an object with embed, encode "
                f"or embed_documents, not {type(given).__name__}{hint}"
            )
        names = [*(getattr(given, name, None) for name in (*_NAMES, "__name__")), type(given).__name__]
        super().__init__(next(name[:200] for name in names if isinstance(name, str) and name and name.isprintable()))
        self._documents: Callable[[list[str]], object] = method
        self._query = getattr(given, "embed_query", None)

    def call(self, texts: list[str], *, query: bool) -> object:
        return [self._query(texts[0])] if query and self._query else self._documents(texts)
