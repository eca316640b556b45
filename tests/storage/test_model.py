"""Random operations on a real store agree with a naive model, and with a replay of the ledger."""

import io
import itertools
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

START = datetime(2025, 1, 1, tzinfo=UTC)
WORDS, USERS = ["pump", "valve", "气压"], [None, "u1", "u2"]
days = st.integers(0, 4).map(lambda day: START + timedelta(day))


@dataclass(frozen=True)
class Note:
    text: str
    at: datetime
    key: str | None
    born: int
    retired: datetime | None = None


def standing(notes, moment):
    """The (user, ref) of every note that is in force."""
    holders = {}
    for name, note in sorted(notes.items(), key=lambda item: (item[1].at, item[1].born)):
        if note.key and note.at <= moment and not (note.retired and note.retired < note.at):
            holders[name[0], note.key] = name
    return {
        name
        for name, note in notes.items()
        if note.at <= moment and not (note.retired and note.retired <= moment)
        if not note.key or holders.get((name[0], note.key)) == name
    }


def test_random_operations_agree_with_a_naive_model_and_with_a_replay(open_store, clock, monkeypatch):
    monkeypatch.setattr("passdown.recall.index.TAIL_DOCUMENTS", 3)
    tenants = (f"t{number}" for number in itertools.count())

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            clock.now = START + timedelta(10)
            self.tenant, self.births = next(tenants), itertools.count()
            self.stores = [self.open(), self.open()]
            self.notes, self.facts, self.past = {}, {}, {}

        def open(self):
            return open_store(tenant=self.tenant, scrub=False)

        @property
        def mem(self):
            """Two stores take turns, as two processes would."""
            self.stores.reverse()
            return self.stores[0]

        @rule(
            word=st.sampled_from(WORDS),
            ref=st.sampled_from("abcd"),
            user=st.sampled_from(USERS),
            key=st.sampled_from([None, "k"]),
            at=days,
        )
        def remember(self, word, ref, user, key, at):
            self.mem.remember(word, ref=ref, user=user, key=key, at=at)
            old = self.notes.get((user, ref)) or Note(word, at, key, next(self.births))
            self.notes[user, ref] = replace(old, text=word, at=at, key=key)

        @precondition(lambda self: self.notes)
        @rule(data=st.data(), action=st.sampled_from(["correct", "retire", "pin", "erase"]), at=days)
        def change(self, data, action, at):
            user, ref = name = data.draw(st.sampled_from(list(self.notes)))
            memory = self.mem.get(ref, user=user)
            if action == "correct":
                self.mem.correct(memory, "valve")
                self.notes[name] = replace(self.notes[name], text="valve")
            elif action == "retire":
                self.mem.retire(memory, at=at)
                self.notes[name] = replace(self.notes[name], retired=at)
            elif action == "pin":
                self.mem.pin(memory)
            else:
                self.mem.erase(ids=[memory.id])
                self.forget(lambda each: each == name)

        @rule(subject=st.sampled_from(["EQP-01", "u1"]), value=st.integers(0, 3), at=days)
        def set_fact(self, subject, value, at):
            self.mem.facts.set(subject, "x", value, valid_from=at)
            self.facts.setdefault(subject, {})[at] = value

        @rule()
        def erase_user(self):
            self.mem.erase(user="u1")
            self.facts.pop("u1", None)
            self.forget(lambda name: name[0] == "u1")

        @rule(how=st.sampled_from(["reopen", "reindex"]))
        def restart(self, how):
            if how == "reindex":
                self.mem.reindex()
            else:
                self.stores.pop().close()
                self.stores.append(self.open())

        def forget(self, gone):
            for notes in (self.notes, *self.past.values()):
                for name in list(filter(gone, notes)):
                    del notes[name]

        @invariant()
        def agrees(self):
            self.past[clock.now] = dict(self.notes)
            clock.advance(minutes=1)
            self.check(self.mem, [None, list(self.past)[len(self.past) // 2]], [START + timedelta(len(self.past) % 5)])

        def check(self, mem, known_ats, moments):
            for known_at, moment in itertools.product(known_ats, moments):
                notes = self.past[known_at] if known_at else self.notes
                for user, word in zip(
                    USERS, itertools.islice(itertools.cycle(WORDS), len(self.past), None), strict=False
                ):
                    hits = mem.recall(word, k=50, user=user, at=moment, known_at=known_at)
                    names = {name for name in standing(notes, moment) if name[0] in (None, user)}
                    assert {(hit.memory.user, hit.memory.ref) for hit in hits} == {
                        name for name in names if notes[name].text == word
                    }
            for subject, moment in itertools.product(["EQP-01", "u1"], moments):
                begun = sorted(item for item in self.facts.get(subject, {}).items() if item[0] <= moment)
                fact = mem.facts.get(subject, "x", at=moment)
                assert (fact and fact.value) == (begun[-1][1] if begun else None)

        def teardown(self):
            head = self.mem.export(export := io.StringIO())
            with open_store(":memory:") as replayed:
                replayed.restore(io.StringIO(export.getvalue()))
                self.check(replayed, [None], [START + timedelta(day) for day in range(5)])
                assert list(replayed.memories(user="u2")) == list(self.mem.memories(user="u2"))
                assert replayed.ledger.verify(head).ok
            assert self.mem.ledger.verify().ok
            for store in self.stores:
                store.close()

    run_state_machine_as_test(Machine, settings=settings(max_examples=12, stateful_step_count=30))
