"""The chat model that the environment, or a `.env` file in the working folder, names."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from passdown.errors import InvalidInput, Unavailable
from passdown.models.client import DEEPSEEK_URL, INSTALL, OPENAI_URL, ChatModel, checked_url, same_service
from passdown.settings import model as settings

_PAIRS = {
    "PASSDOWN_MODEL_URL": "PASSDOWN_MODEL_KEY",
    "DEEPSEEK_BASE_URL": "DEEPSEEK_API_KEY",
    "OPENAI_BASE_URL": "OPENAI_API_KEY",
    # Other clients' spellings. If they were ignored, records meant for one's own server would go to the cloud.
    "DEEPSEEK_API_BASE": "DEEPSEEK_API_KEY",
    "OPENAI_API_BASE": "OPENAI_API_KEY",
}
"""Each URL and the key that belongs to it, the preferred first."""
_SERVICES = {"DEEPSEEK_API_KEY": (DEEPSEEK_URL, "deepseek-flash"), "OPENAI_API_KEY": (OPENAI_URL, "gpt-5.4-mini")}
"""Where a key goes when no URL is set, and the model asked for when none is named."""
_CHOICES = ("PASSDOWN_MODEL", "PASSDOWN_MODEL_JOBS", "PASSDOWN_MODEL_WAIT", "PASSDOWN_MODEL_OPTIONS")
VARIABLES = (*_PAIRS, *dict.fromkeys(_PAIRS.values()), *_CHOICES)
_NO_MODEL = ("none", "off")
_LARGEST_FILE = 1_000_000


@dataclass(frozen=True, slots=True)
class Configured:
    model: ChatModel | None = None
    jobs: tuple[str, ...] = settings.DEFAULT_JOBS
    wait: float = settings.DEFAULT_WAIT


def variables() -> dict[str, str]:
    """Those of `VARIABLES` that have a value. The environment overrides the file, and an empty value unsets."""
    found = {name: os.environ[name] for name in VARIABLES if name in os.environ}
    if found.get("PASSDOWN_MODEL", "").strip().lower() not in _NO_MODEL:
        found = _in_file(Path(os.environ.get("PASSDOWN_ENV_FILE", ".env"))) | found
    return {name: value.strip() for name, value in found.items() if value.strip()}


def configured(given: Mapping[str, str]) -> Configured:
    """What the variables ask for. Raises `InvalidInput`, which never quotes a key."""
    if given.get("PASSDOWN_MODEL", "").lower() in _NO_MODEL or not (model := _model(given)):
        return Configured()
    jobs, wait = given.get("PASSDOWN_MODEL_JOBS"), given.get("PASSDOWN_MODEL_WAIT")
    named = settings.DEFAULT_JOBS if jobs is None else jobs.lower().replace(",", " ").split()
    seconds = settings.DEFAULT_WAIT if wait is None else _parsed(wait, "PASSDOWN_MODEL_WAIT", "a number of seconds")
    return Configured(
        model, settings.jobs(named, "PASSDOWN_MODEL_JOBS"), settings.seconds(seconds, "PASSDOWN_MODEL_WAIT")
    )


def _model(given: Mapping[str, str]) -> ChatModel | None:
    # A URL comes before any bare key: whoever names a server of their own does not mean the cloud.
    if variable := next((each for each in _PAIRS if each in given), None):
        url, paired = checked_url(given[variable]), _PAIRS[variable]
    elif "PASSDOWN_MODEL_KEY" in given:
        raise InvalidInput("PASSDOWN_MODEL_KEY is set, but not PASSDOWN_MODEL_URL")
    elif paired := next((each for each in _SERVICES if each in given), ""):
        url = _SERVICES[paired][0]
    elif "PASSDOWN_MODEL" in given:
        raise InvalidInput("PASSDOWN_MODEL is set, but not PASSDOWN_MODEL_URL, DEEPSEEK_API_KEY or OPENAI_API_KEY")
    else:
        return None
    service = next((each for each, (home, _) in _SERVICES.items() if same_service(url, home)), paired)
    name = given.get("PASSDOWN_MODEL") or (_SERVICES[service][1] if service in _SERVICES else None)
    if name is None:
        raise InvalidInput("PASSDOWN_MODEL_URL is set, but not PASSDOWN_MODEL, the model's name")
    options = _parsed(given.get("PASSDOWN_MODEL_OPTIONS", "{}"), "PASSDOWN_MODEL_OPTIONS", "a JSON object")
    if not isinstance(options, dict):
        raise InvalidInput("PASSDOWN_MODEL_OPTIONS must be a JSON object")
    own = given.get(service) if paired in _SERVICES else None
    return ChatModel(name, url=url, key=own or given.get(paired) or given.get(service), options=options)


def _parsed(text: str, variable: str, wanted: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InvalidInput(f"{variable} must be {wanted}") from None


def _in_file(path: Path) -> dict[str, str]:
    try:
        if not path.is_file():
            return {}
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE)
    except OSError as error:
        raise Unavailable(f"{path} cannot be read: {error.strerror}") from None
    # PowerShell writes UTF-16, and Notepad a byte-order mark or the local code page. Our values are ASCII.
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    text = content.decode(encoding, "replace")
    lines = [line.upper() for line in text.splitlines() if not line.lstrip().startswith("#")]
    if not any(name in line for line in lines for name in VARIABLES):
        return {}  # another program's file is not worth importing pydantic for
    if not find_spec("pydantic_settings"):
        raise Unavailable(INSTALL)
    import pydantic
    from pydantic_settings import BaseSettings, DotEnvSettingsSource

    fields: dict[str, object] = dict.fromkeys(VARIABLES, (str, ""))
    schema = pydantic.create_model("Variables", __base__=BaseSettings, **fields)  # type: ignore[call-overload]
    try:
        read = DotEnvSettingsSource(schema, path, "latin-1" if "\ufffd" in text else encoding)()
    except (OSError, ValueError) as error:
        raise Unavailable(f"{path} cannot be read ({type(error).__name__})") from None
    return {name: read[name] for name in VARIABLES if read.get(name)}
