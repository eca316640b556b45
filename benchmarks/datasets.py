"""Readers for the public data sets, in their publishers' formats. A file may be compressed with xz."""

import csv
import json
import lzma
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]
    """Refs, or names of threads. Labels never reach the store."""


class Corpus(NamedTuple):
    memories: list[dict]
    questions: list[Question]
    now: datetime | None = None


def _file(folder, stem):
    found = sorted(Path(folder).glob(f"{stem}*"))
    if not found:
        raise SystemExit(f"{folder} has no file whose name starts with {stem}; see docs/benchmarks.md")
    return found[0]


def _json(folder, stem):
    path = _file(folder, stem)
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as file:
        return json.load(file)


def locomo(folder) -> Iterator[Corpus]:
    for sample in _json(folder, "locomo"):
        conversation, memories = sample["conversation"], []
        for name in sorted(filter(re.compile(r"session_\d+").fullmatch, conversation), key=lambda each: int(each[8:])):
            day = datetime.strptime(f"{conversation[f'{name}_date_time']} Z", "%I:%M %p on %d %B, %Y %z")
            for turn in conversation[name]:
                said = " ".join(filter(None, (turn["text"], turn.get("blip_caption"))))
                memories.append(
                    {"text": said, "at": day, "speaker": turn["speaker"], "thread": name, "ref": turn["dia_id"]}
                )
        refs = frozenset(memory["ref"] for memory in memories)
        answerable = (each for each in sample["qa"] if each["category"] != 5)
        questions = [
            Question(each["question"], refs & set(re.findall(r"D\d+:\d+", str(each["evidence"]))))
            for each in answerable
        ]
        yield Corpus(memories, [question for question in questions if question.evidence], memories[-1]["at"])


def longmemeval(folder) -> Iterator[Corpus]:
    def moment(text):
        return datetime(*map(int, re.findall(r"\d+", text)), tzinfo=UTC)

    for item in _json(folder, "longmemeval_s"):
        if item["question_id"].endswith("_abs"):
            continue
        # The publisher's names for sessions give the answer away, so each thread is named by its place.
        threads = {name: f"s{place}" for place, name in enumerate(item["haystack_session_ids"])}
        memories = [
            {
                "text": turn["content"],
                "at": moment(day),
                "thread": threads[name],
                "origin": "model" if turn["role"] == "assistant" else "user",
            }
            for name, day, turns in zip(
                *(item[f"haystack_{part}"] for part in ("session_ids", "dates", "sessions")), strict=True
            )
            for turn in turns
            if turn["content"].strip()
        ]
        question = Question(item["question"], frozenset(map(threads.get, item["answer_session_ids"])))
        yield Corpus(memories, [question], moment(item["question_date"]))


def cmrc(folder) -> Corpus:
    corpus = Corpus([], [])
    for article in _json(folder, "cmrc2018")["data"]:
        for paragraph in article["paragraphs"]:
            ref = f"p{len(corpus.memories)}"
            corpus.memories.append({"text": paragraph["context"], "ref": ref, "kind": "knowledge"})
            corpus.questions.extend(Question(each["question"], frozenset([ref])) for each in paragraph["qas"])
    return corpus


def excavators(folder) -> list[dict]:
    with _file(folder, "excavators").open(newline="", encoding="utf-8") as file:
        return [
            {"text": text, "at": datetime.fromisoformat(f"{day}T00:00Z"), "about": asset, "ref": f"line{line}"}
            for line, (day, asset, text, *_) in enumerate(list(csv.reader(file))[1:], 2)
            if text.strip()
        ]
