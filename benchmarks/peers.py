"""A durable write followed by a recall, at 1,000 memories, beside mem0ai with no language model."""

import argparse
import os
import statistics
import tempfile
from importlib.metadata import version
from itertools import cycle
from pathlib import Path

import passdown
from benchmarks import speed

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
SIZE, ROUNDS = 1000, 200


def open_mem0(folder):
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
    from mem0 import Memory

    vectors = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
    return Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": EMBEDDER}},
            "vector_store": {"provider": "qdrant", "config": vectors},
            # It insists on a client, which `infer=False` never calls.
            "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "unused://"}},
            "history_db_path": str(folder / "history.db"),
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    turns, questions = speed.corpus(parser.parse_args().data)
    texts = [turn["text"] for turn in turns[: SIZE + ROUNDS]]
    with tempfile.TemporaryDirectory() as name, passdown.open(Path(name) / "store") as mem:
        peer = open_mem0(Path(name))
        mem.remember_many({"text": text} for text in texts[:SIZE])
        for text in texts[:SIZE]:
            peer.add(text, user_id="ENG001", infer=False)

        def ours(text, question):
            mem.remember(text)
            mem.recall(question)

        def theirs(text, question):
            peer.add(text, user_id="ENG001", infer=False)
            peer.search(question, filters={"user_id": "ENG001"}, top_k=10)

        rounds = list(zip(texts[SIZE:], cycle(questions)))
        took = {ours: [], theirs: []}
        for start in range(0, ROUNDS, 20):  # in turns, so that they meet the same load
            for side, times in took.items():
                times += [speed.seconds(side, *each) for each in rounds[start : start + 20]]
        peer.vector_store.client.close()
    own, other = (statistics.median(times) * 1000 for times in took.values())
    print(f"passdown {own:.2f} ms, mem0ai {version('mem0ai')} {other:.1f} ms: {other / own:.1f} x as fast")


if __name__ == "__main__":
    main()
