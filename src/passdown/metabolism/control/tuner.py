"""Learning a policy from the ledger, adopting it after a win on a later stretch, and taking that back."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, delete, func, select

from passdown import checks
from passdown.checks import to_json
from passdown.errors import InvalidInput, NotFound
from passdown.ledger.chain import Change
from passdown.memories.strength import Policy
from passdown.metabolism.control import learning
from passdown.metabolism.control.controller import Controller
from passdown.metabolism.control.directions import Directions, tell
from passdown.metabolism.control.learning import Score
from passdown.metabolism.control.values import values_of, with_values
from passdown.metabolism.life import Life
from passdown.metabolism.sheet import progress
from passdown.parts import Parts
from passdown.stateful import Outcome, Stateful
from passdown.storage.database import Row, mine
from passdown.storage.tables.control import controls, trajectories, tunings
from passdown.storage.tables.life import uses

GROUPS, SIZE = 8, 12
_MOST_GROUPS, _LARGEST = 100, 64
_FEWEST_TO_LEARN, _FEWEST_TO_TEST, _TESTED = 40, 20, 0.3
"""Verified uses, and the share of them that is kept for the trial."""
_AUTOMATIC_AFTER = 300
"""New verified uses between the runs that `maintain` makes."""

_LATEST = select(tunings).where(mine(tunings)).order_by(tunings.c.seq.desc()).limit(bindparam("most"))
_LAST_TESTED = select(func.max(tunings.c.tested)).where(mine(tunings))
_ANY_CONTROL = select(controls.c.seq).where(mine(controls)).limit(1)
_NEW_USES = (
    select(uses.c.seq)
    .where(mine(uses), uses.c.useful == 1, uses.c.seq > bindparam("after"))
    .order_by(uses.c.seq)
    .limit(_AUTOMATIC_AFTER)
)
_GROUPS = select(trajectories).where(mine(trajectories)).order_by(trajectories.c.number)
_NO_GROUPS = delete(trajectories).where(mine(trajectories))


@dataclass(frozen=True, slots=True)
class Tuning:
    """One run of the tuner, or one rollback."""

    at: datetime
    outcome: str
    """`adopted`, `won` in a dry run, `rejected`, `skipped` or `rolled back`."""
    reason: str
    changes: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False)
    """For each value that the candidate changes: before and after."""
    learned_on: int = 0
    tested_on: int = 0
    """Verified uses in the earlier stretch, and in the later one."""
    before: Score | None = None
    after: Score | None = None
    """The policy in force and the candidate, on the later stretch."""


class Tuner(Stateful):
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def tune(
        self, *, adopt: bool = True, groups: int = GROUPS, size: int = SIZE, seed: int = 0, author: str | None = None
    ) -> Tuning:
        """Learn from the verified uses that `maintain` has seen. It holds no lock while it computes.

        Without `adopt` it is a dry run, which adds nothing to the ledger.
        """
        for value, what, least, most in ((groups, "groups", 1, _MOST_GROUPS), (size, "size", 2, _LARGEST)):
            if checks.whole_number(value, what, least) > most:
                raise InvalidInput(f"{what} must be at most {most}; got {value}")
        checks.whole_number(seed, "seed")
        checks.optional_name(author, "author")
        checks.flag(adopt, "adopt")
        from passdown.metabolism.control import history, replay  # they import NumPy

        controller = self._parts.one(Controller)
        with self._parts.database.read() as transaction:
            policy, told, tested = self._life.policy(), controller.directions(), self._tested()
            spells, used = history.read(transaction, policy, seed)
        unseen = sum(use.seq > tested for use in used)
        count = min(max(round(len(used) * _TESTED), _FEWEST_TO_TEST), unseen)
        if count < _FEWEST_TO_TEST or len(used) - count < _FEWEST_TO_LEARN:
            reason = (
                f"it needs {_FEWEST_TO_TEST} verified uses since its last trial, and maintain has seen {unseen}"
                if tested and unseen < _FEWEST_TO_TEST
                else f"it needs {_FEWEST_TO_LEARN + _FEWEST_TO_TEST} verified uses, and maintain has seen {len(used)}"
            )
            return Tuning(self._now(), "skipped", reason)
        earlier, later = (
            replay.Stretch(spells, part, controller.capacity()) for part in (used[:-count], used[-count:])
        )
        free = self._free(policy, told, earlier.categories)
        values, tried = learning.learn(earlier, policy, free, told.target, groups=groups, size=size, seed=seed)
        won, reason, before, after = learning.trial(later, policy, values, told.target, guarded=self._is_guarded(told))
        changes = {name: (values_of(policy)[name], value) for name, value in values.items()}
        found = Tuning(
            self._now(), "won" if won else "rejected", reason, changes, len(used) - count, count, before, after
        )
        with self._parts.database.write() as transaction:
            transaction.run(_NO_GROUPS)
            transaction.insert(
                trajectories, [(transaction.tenant, n, to_json(each)) for n, each in enumerate(tried, 1)]
            )
            if not adopt:
                return found
            if self._tested() != tested or self._has_moved(policy, changes):
                return replace(found, outcome="skipped", reason="the policy was changed or tuned while it ran")
            if won:
                found = replace(found, outcome="adopted")
                self._life.set_policy(
                    with_values(self._life.policy(), values), reason=reason, by="tuner", author=author
                )
            self._record(found, {"tested": used[-1].seq}, author)
        return found

    def rollback(self, *, author: str | None = None) -> Tuning:
        """Undo the last adoption that still stands. A value that a person has set since is left as it is."""
        with self._parts.database.write() as transaction:
            rows = transaction.rows(_LATEST, most=2**62)
            undone = {row.undoes for row in rows}
            standing = (row for row in rows if row.seq not in undone and self._tuning(row).outcome == "adopted")
            if (row := next(standing, None)) is None:
                raise NotFound("there is no adopted policy to roll back")
            adopted, policy = self._tuning(row), self._life.policy()
            now, held = values_of(policy), self._parts.one(Controller).directions().held
            back = {name: old for name, (old, _) in adopted.changes.items() if name in now and name not in held}
            reason = f"back to what held before the tuning of {adopted.at:%Y-%m-%d %H:%M}"
            self._life.set_policy(with_values(policy, back), reason=reason, by="tuner", author=author)
            found = Tuning(self._now(), "rolled back", reason, {name: (now[name], old) for name, old in back.items()})
            self._record(found, {"undoes": row.seq}, author)
        return found

    def history(self, last: int = 20) -> list[Tuning]:
        """Trials and rollbacks, newest first."""
        with self._parts.database.read() as transaction:
            return list(map(self._tuning, transaction.rows(_LATEST, most=checks.whole_number(last, "last"))))

    def trajectories(self) -> Iterator[dict[str, Any]]:
        """Each group of the last run as JSON values: its candidates, their steps, rewards and advantages."""
        with self._parts.database.read() as transaction:
            rows = transaction.rows(_GROUPS)
        return ({"group": row.number, **json.loads(row.candidates)} for row in rows)

    def automatic(self, on: bool, *, author: str | None = None) -> None:
        """Have `maintain` tune after every 300 new verified uses. It is off until then."""
        tell(self._parts.log, "automatic", checks.flag(on, "on"), author)

    def maintain(self) -> Outcome:
        with self._parts.database.read() as transaction:
            is_on = transaction.first(_ANY_CONTROL) and self._parts.one(Controller).directions().automatic
            new = transaction.rows(_NEW_USES, after=self._tested()) if is_on else []
            if len(new) < _AUTOMATIC_AFTER or progress(transaction).followed < new[-1].seq:
                return Outcome()
        if (found := self.tune()).outcome == "skipped":  # or every later cycle would try again
            self._record(found, {"tested": new[-1].seq}, None)
        return Outcome({"tuned": int(found.outcome == "adopted")}, (f"tuner: {found.outcome}: {found.reason}",))

    def _free(self, policy: Policy, told: Directions, categories: list[str]) -> list[str]:
        """The chat rate is the controller's, and so is the threshold while it has moved that from its resting value."""
        controller, values = self._parts.one(Controller), values_of(policy)
        names = [name for each in categories if (name := f"half_lives.{each}") in values]
        if controller.capacity() is not None:
            # Only the weights' ratios matter, so that of importance stays.
            names += [name for name in values if name.startswith("weights.") and name != "weights.importance"]
        elif not self._is_guarded(told) or policy.threshold == controller.resting(told):
            names.append("threshold")
        return [name for name in names if name not in told.held]

    def _is_guarded(self, told: Directions) -> bool:
        """Whether the controller watches size and regret."""
        return told.on and self._parts.settings.controller and self._parts.one(Controller).capacity() is None

    def _has_moved(self, policy: Policy, changes: Mapping[str, object]) -> bool:
        then, now = values_of(policy), values_of(self._life.policy())
        held = self._parts.one(Controller).directions().held
        return any(name in held for name in changes) or then | {"chat_rate": 0} != now | {"chat_rate": 0}

    def _tested(self) -> int:
        with self._parts.database.read() as transaction:
            return transaction.rows(_LAST_TESTED)[0][0] or 0

    def _record(self, tuning: Tuning, marks: Mapping[str, int], author: str | None) -> None:
        report = {name: value for name, value in asdict(tuning).items() if name != "at"}
        kind = "tuning.undone" if "undoes" in marks else "tuning.tried"
        self._parts.log.append([Change(kind, {**marks, "report": report}, author)])

    def _tuning(self, row: Row) -> Tuning:
        report = json.loads(row.report)
        report |= {name: report[name] and Score(**report[name]) for name in ("before", "after")}
        report["changes"] = {name: tuple(pair) for name, pair in report["changes"].items()}
        return Tuning(self._parts.glossary.current().calendar.show(row.recorded), **report)

    def _now(self) -> datetime:
        return self._parts.glossary.current().calendar.now()

    @property
    def _life(self) -> Life:
        return self._parts.one(Life)
