"""Kill a process at every point of a run, let two others recover it at once, and count each effect.

A point is the moment before and after each commit, and before and after each effect of a skill or its compensation.
The tests run the same function without the second kills, and only at the points after: a kill before one thing leaves
what a kill after the last did.
"""

import argparse
import itertools
import os
import signal
import tempfile
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

import passdown
from benchmarks.durability import processes
from passdown.skills.skill import Skill
from passdown.storage.database import Database
from tests import servers

OUTSIDE = ("checked", "repeatable", "blind")
"""A skill that can tell whether it happened, one that may be repeated, and one that offers neither."""
STEPS = [
    {"skill": "count", "arguments": {"item": "{item}"}},
    *({"skill": name, "arguments": {"item": "{item}"}, "approval": name == "checked"} for name in OUTSIDE),
    {"skill": "refuse", "when": "{fails}"},
]


class Worker:
    """A process with the store open. The outside world is a file of effects for each item."""

    def __init__(self, target, folder):
        self.folder, self.points_left = folder, None
        self.mem = passdown.open(target, settings=passdown.Settings(index_folder=folder))
        for skill in [self._counting(), *map(self._outside, OUTSIDE), Skill("refuse", "fails", run=lambda call: 1 / 0)]:
            self.mem.skills.add(skill)
        self.mem.procedures.add("all", {"slots": {"item": "text", "fails": "boolean"}, "steps": STEPS})
        transaction = Database._transaction

        def watched(database, *, writes):
            return _Watched(transaction(database, writes=writes), self.point if writes else lambda: None)

        Database._transaction = watched

    def point(self):
        if self.points_left is not None:
            self.points_left -= 1
            if self.points_left < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    def doomed(self, points, job, *arguments):
        """Do a job in a child that is killed at this point. Whether it got that far."""
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if not child:
            try:
                self.points_left = points
                getattr(self, job)(*arguments)
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL), f"{job} failed by itself"
        return bool(code)

    def begin(self, item, fails):
        self.mem.procedures.start("all", {"item": item, "fails": fails}, user=item)
        self.carry_on(item)

    def carry_on(self, item):
        """Resume and approve, as far as is possible without a person's look at the outside world."""
        for run in self.mem.procedures.runs(user=item):
            while (run := self.mem.procedures.resume(run)).state == "waiting":
                with suppress(passdown.Conflict):
                    self.mem.approvals.approve(run.approval, by="lead")

    def resolve(self, item):
        """What a person would do. Gives the run, its flagged steps and the values that the store's counter had."""
        flagged, run = [], next(iter(self.mem.procedures.runs(user=item)), None)
        while run and (step := run.flagged):
            flagged.append(f"{step.name} {step.state}")
            seen = "happened" if step.name in effects(self.folder, item) else "not-happened"
            run = self.mem.procedures.resolve(run, "retry" if step.state == "stuck" else seen, by="lead")
        return run, flagged, [fact.value for fact in self.mem.facts.history(item, "count")]

    def verified(self):
        return self.mem.ledger.verify().ok

    def _counting(self):
        def count(call):
            return getattr(call.parts.facts.get(call.arguments["item"], "count"), "value", 0)

        def add(amount):
            return self._between_points(
                lambda call: call.parts.facts.set(call.arguments["item"], "count", count(call) + amount)
            )

        return Skill(
            "count", "adds one", arguments={"item": str}, effect="store", before=count, run=add(1), compensate=add(-1)
        )

    def _outside(self, name):
        def leave(line):
            def write(call):
                with (self.folder / f"{call.arguments['item']}.log").open("a") as file:
                    file.write(f"{line} {call.key}\n")

            return self._between_points(write)

        def has(line):
            return lambda call: line in effects(self.folder, call.arguments["item"])

        return Skill(
            name,
            "leaves a line in a file",
            arguments={"item": str},
            effect="outside",
            run=leave(name),
            postconditions=has(name),
            compensate=leave(f"un-{name}"),
            compensated=has(f"un-{name}"),
            happened=has(name) if name == "checked" else None,
            repeatable=name == "repeatable",
        )

    def _between_points(self, effect):
        def run(call):
            self.point()
            effect(call)
            self.point()

        return run


class _Watched:
    def __init__(self, transaction, point):
        self._transaction, self._point = transaction, point

    def __enter__(self):
        return self._transaction.__enter__()

    def __exit__(self, *details):
        self._point()
        self._transaction.__exit__(*details)
        self._point()


def effects(folder, item):
    path = folder / f"{item}.log"
    return [line.split()[0] for line in path.read_text().splitlines()] if path.exists() else []


def _serve(target, folder, pipe):
    worker = Worker(target, folder)
    worker.begin(f"warm{os.getpid()}", True)  # so that a child need not import and compile everything again
    for job, *arguments in iter(pipe.recv, None):
        pipe.send(getattr(worker, job)(*arguments))


def _wrong(run, flagged, counts, folder, item, fails):
    seen = effects(folder, item)
    if run is None:
        return "effects without a run" if seen or counts else None
    once = [line for line, _ in itertools.groupby(seen)]
    wanted = [*OUTSIDE, *(f"un-{name}" for name in reversed(OUTSIDE) if fails)]
    late = [f"un-{each.split()[0]}" for each in flagged if each.endswith("stuck")]
    wanted.sort(key=late.__contains__)  # the others are undone without waiting for the person's retry
    if (run.state, once, counts) != ("failed" if fails else "done", wanted, [1, 0] if fails else [1]):
        return f"it ended {run.state} with {seen} and counts {counts}"
    allowed = {step.name: step.attempts for step in run.steps if step.name == "repeatable"}
    if twice := [line for line, times in Counter(seen).items() if times > allowed.get(line, 1)]:
        return f"{twice} ran twice"
    if len(set((folder / f"{item}.log").read_text().splitlines())) != len(once):
        return "a repeat had another key"
    return f"{flagged} needed no person" if {"checked in_doubt", "repeatable in_doubt"} & set(flagged) else None


def kill_everywhere(target, folder, *, fails, second_kills=(), only_after=False):
    """The number of runs killed, the steps that were flagged, and what went wrong.

    With `second_kills`, each run is tried again for each of those points of the recovery, which is killed there too.
    """
    pipes, workers, kills, flags, problems = [], [], 0, Counter(), []

    def ask(*job, of=1):
        for pipe in pipes[:of]:
            pipe.send(job)
        return [pipe.recv() for pipe in pipes[:of]][0]  # noqa: RUF015 - every answer must be taken

    try:
        for _ in range(2):
            ours, theirs = processes.Pipe()
            workers.append(processes.Process(target=_serve, args=(target, folder, theirs)))
            workers[-1].start()
            theirs.close()
            pipes.append(ours)
            ask("verified", of=len(pipes))
        points = itertools.count(1, 2) if only_after else itertools.count()
        for point, second in ((point, second) for point in points for second in (None, *second_kills)):
            item = f"item-{fails}-{point}-{second}"
            if not ask("doomed", point, "begin", item, fails):
                break
            if second is not None:
                ask("doomed", second, "carry_on", item)
            ask("carry_on", item, of=2)
            run, flagged, counts = ask("resolve", item)
            while run and run.state in ("running", "undoing"):  # a server takes a moment to free a dead client's lock
                ask("carry_on", item)
                run, more, counts = ask("resolve", item)
                flagged += more
            kills += 1
            flags.update(flagged)
            if wrong := _wrong(run, flagged, counts, folder, item, fails):
                problems.append(f"{item}: {wrong}")
        if not ask("verified"):
            problems.append("the ledger does not verify")
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
    return kills, flags, problems


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--second-kills", type=int, default=4, help="points of the recovery that are killed too")
    second_kills = range(parser.parse_args().second_kills)
    failed = False
    with servers.PostgreSQL() as server:
        for backend, fails in itertools.product(("SQLite", "PostgreSQL"), (False, True)):
            with tempfile.TemporaryDirectory() as name:
                target = Path(name) / "plant.db" if backend == "SQLite" else server.new_store()
                kills, flags, problems = kill_everywhere(target, Path(name), fails=fails, second_kills=second_kills)
            print(
                f"{backend}, a run that {'is undone' if fails else 'succeeds'}: {kills} killed, {len(problems)} wrong"
            )
            print(f"  flagged: {dict(flags)}", *problems, sep="\n  ", flush=True)
            failed |= bool(problems)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
