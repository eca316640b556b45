"""The last two stages of routing: asking the model to choose among candidates, and asking the user."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from passdown.models.chat import Chat
from passdown.models.replies import Refused, Said
from passdown.skills.routes import Choice
from passdown.text.folding import CJK, key

_INSTRUCTION = """Choose which of the listed skills serve the request.
Give one step for each thing that the request asks for, in its order. Use only the listed names. If the request asks
for several things, copy the part of it that each step serves, word for word, into "words". If no skill fits, or you
cannot tell which, give no steps.
Example: {"steps": [{"skill": "a listed name", "words": "a part of the request"}]}"""
_MOST_STEPS = 5
_DESCRIPTION = 300
"""Characters of a description that a model or a person is shown."""

_ORDINALS = (
    ("1", "1st", "first", "一"),
    ("2", "2nd", "second", "two", "二"),
    ("3", "3rd", "third", "three", "三"),
    ("4", "4th", "fourth", "four", "四"),
    ("5", "5th", "fifth", "five", "五"),
)
_NUMBERED = re.compile(
    r"(?:the |number |option |no\. ?|#|选|我要|就)?第? ?(\w{1,6}?) ?(?: one|[个项条])?(?:,? please|吧)?"
)
_CHINESE = re.compile(f"[{CJK}]")


def ask_model(chat: Chat, text: str, candidates: Sequence[Choice]) -> Said[tuple[Choice, ...]]:
    shown = [{"name": each.name, "description": each.description[:_DESCRIPTION]} for each in candidates]
    return chat.json("routing", _INSTRUCTION, {"request": text, "skills": shown}, partial(_steps, text, candidates))


def question(text: str, candidates: Sequence[Choice]) -> str:
    asked = "您指的是哪一项？" if _CHINESE.search(text) else "Which do you mean?"
    if len(candidates) == 1:
        asked = "您指的是这一项吗？" if _CHINESE.search(text) else "Do you mean this?"
    lines = (f"{each.name}: {' '.join(each.description[:_DESCRIPTION].split())}" for each in candidates)
    return "\n".join([asked, *(f"{number}. {line}" for number, line in enumerate(lines, 1))])


def picked(candidates: Sequence[Choice], reply: str) -> Choice | None:
    """The candidate that a reply gives by its number or its name, if that is all that it says."""
    said = key(reply).strip(" .!。()")
    for each in candidates:
        if said.replace("_", " ") == key(each.name).replace("_", " "):
            return each
    number = match[1] if (match := _NUMBERED.fullmatch(said)) else None
    return next((each for each, words in zip(candidates, _ORDINALS, strict=False) if number in words), None)


def _steps(text: str, candidates: Sequence[Choice], reply: dict[str, Any]) -> tuple[Choice, ...]:
    steps, named = reply.get("steps"), {each.name: each for each in candidates}
    if not isinstance(steps, list) or len(steps) > _MOST_STEPS or not all(isinstance(each, dict) for each in steps):
        raise Refused(f"it is not a list of up to {_MOST_STEPS} steps")
    chosen = []
    for step in steps:
        name, words = step.get("skill"), step.get("words") if len(steps) > 1 else text
        if not isinstance(name, str) or name not in named:
            raise Refused("it names a skill that was not offered")
        # Arguments are read from these words, so they must be the user's and not the model's.
        if not isinstance(words, str) or not words.strip() or words.strip() not in text:
            raise Refused("a step's words are not part of the request")
        given = {name: value for name, value in named[name].arguments.items() if key(value) in key(words)}
        chosen.append(replace(named[name], text=words.strip(), arguments=given))
    return tuple(dict.fromkeys(chosen))
