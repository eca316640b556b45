"""Speed of whole public calls on a file store, as ratios to peers measured in the same run."""

import argparse
import itertools
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import tantivy

import passdown
from benchmarks import datasets
from passdown.text.stopwords import ENGLISH

RUNS, PASSES = 3, 5


def corpus(folder):
    """LongMemEval's turns cut to 300 characters, in their threads, and its questions."""
    turns, questions = [], []
    for number, each in enumerate(datasets.longmemeval(folder)):
        questions.append(each.questions[0].text)
        for turn in each.memories:
            text, thread = turn["text"].strip()[:300], f"{number}{turn['thread']}"
            turns.append(turn | {"text": text, "thread": thread, "ref": f"n{len(turns)}"})
    return turns, questions


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def p95(searches, questions, passes=PASSES):
    """For each search, in milliseconds: the median of several passes. They take turns, so they meet the same load."""

    def one_pass(search):
        return statistics.quantiles([seconds(search, each) for each in questions], n=20)[-1] * 1000

    made = [{name: one_pass(search) for name, search in searches.items()} for _ in range(passes)]
    return {name: statistics.median(each[name] for each in made) for name in searches}, made[0]


def keywords(question):
    return [word for word in re.findall(r"[a-z0-9]{2,}", question.lower()) if word not in ENGLISH]


def build_fts5(path, texts):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE VIRTUAL TABLE IF NOT EXISTS turns USING fts5(text, tokenize='porter unicode61')")
        connection.executemany("INSERT INTO turns VALUES (?)", ((text,) for text in texts))


def fts5_search(connection):
    select = "SELECT text FROM turns WHERE turns MATCH ? ORDER BY rank LIMIT 10"
    return lambda question: connection.execute(select, [" OR ".join(keywords(question))]).fetchall()


def tantivy_search(texts):
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", stored=True, tokenizer_name="en_stem", index_option="freq")
    index = tantivy.Index(builder.build())
    with index.writer(num_threads=1) as writer:
        for text in texts:
            writer.add_document(tantivy.Document(text=text))
    index.reload()
    searcher = index.searcher()

    def search(question):
        hits = searcher.search(index.parse_query(" ".join(keywords(question))), 10, count=False).hits
        return [searcher.doc(address) for _, address in hits]

    return search


def load(path, rows):
    with passdown.open(path) as mem:
        mem.remember_many(rows)
        mem.sync()


def write_then_recall(path, rows, questions):
    """The median, in milliseconds, of a durable write followed by a recall."""
    with passdown.open(path) as mem:

        def both(row, question):
            mem.remember(f"{row['text']} again")
            mem.recall(question)

        return statistics.median(map(seconds, itertools.repeat(both), rows[:600], itertools.cycle(questions))) * 1000


def start_up(*arguments):
    def run():
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    return statistics.median(seconds(run) for _ in range(9))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--size", type=int, default=100_000)
    chosen = parser.parse_args()
    threaded, questions = corpus(chosen.data)
    del threaded[chosen.size :]
    plain = [{"text": turn["text"], "ref": turn["ref"]} for turn in threaded]
    texts = [turn["text"] for turn in plain]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        builds = {"fts5": (build_fts5, texts), "plain": (load, plain), "threaded": (load, threaded)}
        runs = [
            {kind: seconds(build, folder / f"{kind}{run}", rows) for kind, (build, rows) in builds.items()}
            for run in range(RUNS)
        ]
        took = {kind: statistics.median(run[kind] for run in runs) for kind in builds}
        with ExitStack() as stack:
            searches = {
                kind: stack.enter_context(passdown.open(folder / f"{kind}0")).recall for kind in list(builds)[1:]
            }
            searches["fts5"] = fts5_search(stack.enter_context(closing(sqlite3.connect(folder / "fts50"))))
            latency, first = p95(searches | {"tantivy": tantivy_search(texts)}, questions)
        fts5, bare = latency["fts5"], latency["tantivy"]
        print(f"{len(texts):,} rows. FTS5: {took['fts5']:.2f} s, p95 {fts5:.1f} ms. tantivy: p95 {bare:.2f} ms")
        for kind in ("plain", "threaded"):
            ours = latency[kind]
            stored = (folder / f"{kind}0").stat().st_size / len(texts)
            indexed = sum(file.stat().st_size for file in (folder / f"{kind}0.index").rglob("*")) / len(texts)
            print(
                f"{kind}: loaded in {took[kind]:.1f} s ({took[kind] / took['fts5']:.1f} x FTS5); "
                f"recall p95 {ours:.2f} ms ({fts5 / ours:.1f} x as fast as FTS5, {ours / bare:.1f} x tantivy's time); "
                f"first pass {first[kind]:.2f} ms; {stored:,.0f} bytes a memory, and {indexed:,.0f} in the index"
            )
        load(folder / "small", plain[:1000])
        small, large = (write_then_recall(folder / store, plain, questions) for store in ("small", "plain1"))
        print(
            f"remember then recall: {small:.2f} ms at 1,000, {large:.2f} ms at {len(texts):,} ({large / small:.2f} x)"
        )
        ask = start_up("-m", "passdown", "ask", questions[0], "--db", folder / "plain2")
        baseline = start_up("-c", "import sqlalchemy")
        print(f"passdown ask: {ask:.2f} s, {ask / baseline:.1f} x importing SQLAlchemy")


if __name__ == "__main__":
    main()
