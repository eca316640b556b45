"""The feedback loop in a store: it keeps what it observes, applies what it decides, and takes a person's orders."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, astuple, dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from passdown import checks
from passdown.checks import to_json
from passdown.ledger.chain import Head
from passdown.metabolism import uses
from passdown.metabolism.control import regulation
from passdown.metabolism.control.directions import Directions, tell
from passdown.metabolism.control.loop import Aim, Loop, Reading
from passdown.metabolism.control.regulation import EVERY, NOTHING, Adjustment, Sample, Signals
from passdown.metabolism.control.values import values_of, with_values
from passdown.metabolism.life import Life
from passdown.metabolism.policies import Policies
from passdown.parts import Parts
from passdown.stateful import Outcome, Stateful
from passdown.storage.database import Transaction, mine
from passdown.storage.tables import memories
from passdown.storage.tables.control import observations
from passdown.storage.tables.life import policies

_KEPT = 5000
_LATEST = select(observations).where(mine(observations)).order_by(observations.c.number.desc()).limit(bindparam("most"))
_SAVE = (
    update(observations)
    .where(mine(observations), observations.c.number == bindparam("row"))
    .values(at=bindparam("to_at"), block=bindparam("to_block"), seen=bindparam("to_seen"))
)
_TRIM = delete(observations).where(mine(observations), observations.c.number <= bindparam("last"))
_LAST_WRITE = select(func.max(memories.c.seq)).where(mine(memories))
_CHANGES = (
    select(policies.c.recorded, policies.c.reason)
    .where(mine(policies), policies.c.changed_by == "controller")
    .order_by(policies.c.seq.desc())
    .limit(bindparam("most"))
)


@dataclass(frozen=True, slots=True)
class Observation:
    """One decision: what was seen, and the values after it."""

    round: int
    at: datetime
    signals: Signals
    chat_rate: float
    threshold: float
    adjustments: tuple[Adjustment, ...]


@dataclass(frozen=True, slots=True)
class Logged:
    at: datetime
    text: str
    """What changed, from what to what, and why."""


@dataclass(frozen=True, slots=True)
class Status:
    on: bool
    rounds: int
    chat_rate: float
    threshold: float
    target: int | None
    """The size of the active set that it aims for. None under a capacity, which fixes the size."""
    held: tuple[str, ...]
    """What a person has set, and so neither the controller nor the tuner moves."""
    signals: Signals
    """Over the window that is now filling."""


class _State(NamedTuple):
    number: int
    loop: Loop
    directions: Directions
    spoke: bool = False
    """Whether a session has had a round since the last `maintain`."""
    mark: int = 0
    """Grows with each write and use. As of the last `maintain`."""
    stored: bool = False


class Controller(Stateful):
    """All its state is in the store and changes under the write lock, so any number of processes share one loop."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._maintained: Head | None = None

    def status(self) -> Status:
        with self._parts.database.read() as transaction:
            state, reading, policy = self._load(transaction), self._reading(), self._life.policy()
            told = state.directions.caught_up(transaction)
        return Status(
            on=told.on and self._parts.settings.controller,
            rounds=(state.number - 1) * EVERY + state.loop.rounds,
            chat_rate=policy.chat_rate,
            threshold=policy.threshold,
            target=told.target if self.capacity() is None else None,
            held=told.held,
            signals=regulation.signals_of(state.loop.window(reading), reading.active),
        )

    def trend(self, last: int = 100) -> list[Observation]:
        """The last decisions, oldest first, whether or not they changed anything."""
        with self._parts.database.read() as transaction:
            show = self._parts.glossary.current().calendar.show
            rows = transaction.rows(_LATEST, most=checks.whole_number(last, "last") + 1)
        return [
            Observation(row.number * EVERY, show(row.at), Signals(**seen), rate, threshold, adjusted)
            for row in reversed(rows[1:])
            for seen, (rate, threshold), made in [json.loads(row.seen)]
            for adjusted in [tuple(Adjustment(*each) for each in made)]
        ]

    def log(self, last: int = 20) -> list[Logged]:
        """Its changes as the ledger has them, newest first."""
        with self._parts.database.read() as transaction:
            show = self._parts.glossary.current().calendar.show
            rows = transaction.rows(_CHANGES, most=checks.whole_number(last, "last"))
        return [Logged(show(row.recorded), row.reason) for row in rows]

    def direct(
        self,
        *,
        on: bool | None = None,
        target: int | None = None,
        chat_rate: float | None = None,
        threshold: float | None = None,
        release: str | Collection[str] = (),
        reason: str = "overridden",
        author: str | None = None,
    ) -> Status:
        """Give orders that hold for every process: all of them, or none.

        While it is not `on` it still observes. `target` is the size of the active set to aim for. A `chat_rate` or
        `threshold` is set and held. `release` hands held values back, by name or as "all"; they go on from where they
        are.
        """
        values = {"chat_rate": chat_rate, "threshold": threshold}
        given, names = {name: v for name, v in values.items() if v is not None}, checks.names(release, "release")
        if not (given or names or on is not None or target is not None):
            return self.status()
        with self._parts.database.write():
            policy, told = self._life.policy(), self.directions()
            for name in names:
                checks.one_of(name, ["all", *values_of(policy)], "what is released")
            orders = {
                "on": None if on is None else checks.flag(on, "on"),
                "target": None if target is None else checks.whole_number(target, "target", 1),
                "release": [name for name in told.held if name in names or "all" in names] or None,
                "hold": list(given) or None,
            }
            for name, value in orders.items():
                if value is not None:
                    tell(self._parts.log, name, value, author)
            if given:
                self._life.set_policy(with_values(policy, given), reason=reason, by="person", author=author)
        return self.status()

    # For the other parts

    def observe(self, samples: Sequence[Sample], now: int, *, rounds: bool = True) -> None:
        """Count rounds of a session or, without `rounds`, what came late in one that was counted."""
        with self._parts.database.write() as transaction:
            state = self._load(transaction)._replace(spoke=True)
            for sample in samples:
                state, _ = self._step(transaction, state._replace(loop=state.loop.after(sample, is_round=rounds)), now)
            _save(transaction, state)

    def maintain(self) -> Outcome:
        """Where no session speaks, a cycle that follows new memories or uses stands in for a round."""
        if self.capacity() is not None or (head := self._parts.log.head()) == self._maintained:
            return Outcome()
        self._maintained = head
        with self._parts.database.read() as transaction:
            state = self._load(transaction)
            # From the ledger: what has been scored grows later in this cycle, and would make the next one a round too.
            mark = (transaction.rows(_LAST_WRITE)[0][0] or 0) + uses.totals(transaction)[0]
        if not (state.spoke or state.loop.waiting or mark != state.mark):
            return Outcome()
        with self._parts.database.write() as transaction:
            state, made = self._load(transaction), list[Adjustment]()
            if not state.spoke and mark != state.mark:
                now = self._parts.glossary.current().calendar.tick()
                state, made = self._step(transaction, state._replace(loop=state.loop.after(NOTHING)), now)
            _save(transaction, state._replace(loop=state.loop._replace(waiting=False), spoke=False, mark=mark))
        return Outcome({"adjusted": len(made)}, tuple(map(str, made))) if made else Outcome()

    def directions(self) -> Directions:
        with self._parts.database.read() as transaction:
            return self._load(transaction).directions.caught_up(transaction)

    def resting(self, told: Directions) -> float:
        return self._parts.one(Policies).base().threshold if told.resting is None else told.resting

    def capacity(self) -> int | None:
        return self._parts.settings.capacity

    def _step(self, transaction: Transaction, state: _State, now: int) -> tuple[_State, list[Adjustment]]:
        if not state.loop.is_due:
            return state, []
        told, policy = state.directions.caught_up(transaction), self._life.policy()
        free = {"chat_rate", "threshold"} if self.capacity() is None else {"chat_rate"}
        free = free - set(told.held) if told.on and self._parts.settings.controller else set()
        aim = Aim(frozenset(free), self.resting(told), told.target)
        loop, signals, made = state.loop.decided(self._reading(), policy, aim)
        for each in made:
            policy = with_values(policy, {each.name: each.after})
            self._life.set_policy(policy, reason=str(each), by="controller")
        seen = asdict(signals), (policy.chat_rate, policy.threshold), list(map(astuple, made))
        _save(transaction, state)
        transaction.run(_SAVE, row=state.number, to_at=now, to_block=None, to_seen=to_json(seen))
        transaction.run(_TRIM, last=state.number - _KEPT)
        return state._replace(number=state.number + 1, loop=loop, directions=told, stored=False), made

    def _load(self, transaction: Transaction) -> _State:
        if (row := transaction.first(_LATEST, most=1)) is None:
            reading = self._reading()
            return _State(1, Loop(uses=reading.uses, woken=reading.woken), Directions())
        (rounds, filling, earlier, *rest), told, spoke, mark = json.loads(row.block)
        loop = Loop(rounds, Sample(*filling), tuple(Sample(*each) for each in earlier), *rest)
        return _State(row.number, loop, Directions(*told), spoke, mark, stored=True)

    def _reading(self) -> Reading:
        figures = self._life.figures()
        return Reading(figures.active, figures.uses, figures.woken)

    @property
    def _life(self) -> Life:
        return self._parts.one(Life)


def _save(transaction: Transaction, state: _State) -> None:
    block = to_json([state.loop, state.directions, state.spoke, state.mark])
    if state.stored:
        transaction.run(_SAVE, row=state.number, to_at=None, to_block=block, to_seen=None)
    else:
        transaction.insert(observations, [(transaction.tenant, state.number, None, block, None)])
