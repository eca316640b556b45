"""Commands that maintain a store, give feedback, and show how memories fade."""

import textwrap
import time
from dataclasses import replace
from datetime import timedelta
from typing import Annotated

import typer

import passdown
from passdown.cli.app import Call, command
from passdown.cli.memories import Name, describe
from passdown.cli.options import Source, User, when
from passdown.memories.strength import Policy, number
from passdown.operating.maintenance import Report

Capacity = Annotated[
    int | None,
    typer.Option(
        min=1, envvar="PASSDOWN_CAPACITY", help="How many memories stay active. Default: all above the threshold."
    ),
]

_YEAR = 366 * 86_400
_SHOWN = 200


@command("maintain")
def maintain(
    call: Call,
    every: Annotated[float | None, typer.Option(metavar="SECONDS", help="Go on until interrupted.")] = None,
    capacity: Capacity = None,
) -> None:
    """Link, merge, summarise and fade memories, and learn. Other programs may use the store meanwhile."""
    if every is not None:
        number(every, "--every", 0.01, _YEAR)
    with call.open(capacity=capacity) as store:
        report = store.maintain()
        call.show(report, _report(report))
        while every is not None:
            try:
                time.sleep(every)
                report = store.maintain()
                call.show(report, _report(report))
            except passdown.Unavailable as error:
                call.note(f"passdown: {error}; trying again in {every:g} s")
            except KeyboardInterrupt:
                return


@command("feedback")
def feedback(
    call: Call,
    name: Name,
    useful: Annotated[bool, typer.Option("--useful/--not-useful", help="Whether it helped.")] = True,
    user: User = None,
    source: Source = None,
) -> None:
    """Say whether a memory helped. If so it is strengthened and woken; if not, weakened."""
    with call.open() as store:
        before = store.life.of(name, user=user, source=source)
        after = store.life.of(store.feedback(before.memory, useful=useful))
    woke = " It was dormant, and is active again." * (before.memory.state != after.memory.state == "active")
    call.show(after, f"{describe(after.memory, _SHOWN)}\nStrength {before.strength:.2f} -> {after.strength:.2f}.{woke}")


@command("life")
def life(
    call: Call,
    name: Annotated[str | None, typer.Argument(metavar="[ID_OR_REF]", help="Leave it out for the whole store.")] = None,
    user: User = None,
    source: Source = None,
    capacity: Capacity = None,
) -> None:
    """Show a memory's importance with its reason, its strength, and why it is active or dormant."""
    with call.open(capacity=capacity) as store:
        if name is None:
            _show_figures(call, store)
            return
        status = store.life.of(name, user=user, source=source)
    by = "" if status.scored_by in ("rules", "writer") else f" (scored by {status.scored_by})"
    lines = [
        describe(status.memory, _SHOWN),
        f"Importance {status.importance:.2f}: {status.reason}{by}",
        *([f"The model's score was not used: {status.fallback}"] if status.fallback else []),
        f"Strength {status.strength:.2f}, {_fading(status.half_life)} ({status.category}, {status.tier} memory)",
        f"Verified uses: {status.uses}",
        f"{status.memory.state.capitalize()}: {status.why}",
    ]
    call.show(status, "\n".join(lines))


@command("fading")
def fading(
    call: Call,
    days: Annotated[float, typer.Option(help="How far to look ahead.")] = 1,
    threshold: Annotated[float | None, typer.Option(help="Try this threshold of strength.")] = None,
    half_life: Annotated[list[str] | None, typer.Option(metavar="CATEGORY=DAYS", help="Try this half-life.")] = None,
    capacity: Capacity = None,
    apply: Annotated[
        str | None, typer.Option(metavar="REASON", help="Keep that threshold and those half-lives.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many memories to list.")] = 10,
    user: User = None,
) -> None:
    """Show the policy, and what would go dormant under it or under another."""
    ahead = timedelta(days=number(days, "--days", 0, 36_500))
    with call.open(capacity=capacity) as store:
        policy = store.life.policy()
        tried = {**policy.half_lives, **dict(map(_half_life, half_life or ()))}
        policy = replace(policy, half_lives=tried, threshold=policy.threshold if threshold is None else threshold)
        preview = store.life.preview(ahead, policy=policy, user=user, limit=limit)
        if apply is not None:
            store.life.set_policy(policy, reason=apply)
        maintained = store.cycles(1)
    lines = [
        _policy(policy),
        f"By {when(preview.at)}: {preview.fading:,} go dormant, {preview.waking:,} wake, {preview.active:,} active.",
        *(describe(memory, _SHOWN) for memory in preview.memories),
    ]
    if not maintained:
        lines.append("Only what `passdown maintain` has seen is counted, and it has not run yet.")
    call.show({"policy": policy, "applied": apply is not None, "preview": preview}, "\n".join(lines))


def _show_figures(call: Call, store: passdown.Store) -> None:
    figures, cycles = store.life.figures(), store.cycles(1)
    lines = [
        f"Active: {figures.active:,}, with a mean strength of {figures.mean_strength:.2f}",
        f"Dormant: {figures.dormant:,}",
        f"Verified uses: {figures.uses:,}, of which {figures.woken:,} woke a memory (regret {figures.regret:.2f})",
        f"Last maintained {when(cycles[0].at)}" if cycles else "Not yet maintained: run `passdown maintain`",
    ]
    call.show(figures, "\n".join(lines))


def _half_life(given: str) -> tuple[str, float]:
    category, _, days = given.partition("=")
    try:
        return category.strip(), float(days)
    except ValueError:
        raise typer.BadParameter(f"--half-life takes CATEGORY=DAYS, such as alarm=30; got {given!r:.60}") from None


def _fading(half_life: float | None) -> str:
    if half_life is None:
        return "not fading"
    return f"halving every {half_life:.3g} days" if half_life >= 1 else f"halving every {half_life * 1440:.0f} minutes"


def _policy(policy: Policy) -> str:
    days = ", ".join(f"{category} {days:.4g}" for category, days in policy.half_lives.items())
    return f"Threshold {policy.threshold:.3g}, chat rate {policy.chat_rate:.3g} a minute\nHalf-lives in days: {days}"


def _report(report: Report) -> str:
    counts = ", ".join(f"{name} {count:,}" for name, count in report.counts.items() if count or name == "active")
    remarks = [*report.notes, *(f"Skipped {part}: {reason}" for part, reason in report.skipped.items())]
    return "\n".join([f"{when(report.at)}  {counts}".rstrip(), *(textwrap.indent(each, "  ") for each in remarks)])
