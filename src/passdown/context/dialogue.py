"""A session as items of a context: what was said, and what its tools returned."""

from collections.abc import Callable, Sequence

from passdown.context.items import Dropped, Item, when
from passdown.records import Citation
from passdown.sessions.summary import Gist
from passdown.sessions.turns import Round

_FIRST_GISTS = 3
_LONGEST_CALL = 200


def said(rounds: Sequence[Round], gists: Sequence[Gist]) -> list[Item]:
    """The last round matters most, then the best of the summary, then the other rounds, then the rest of it."""
    recent = [
        [
            Item(
                "task",
                str(turn.memory.ref),
                f"#{each.number} {when(turn.at)} user" if turn.role == "user" else f"#{each.number} assistant",
                turn.text,
                place=(turn.memory.position or 0,),
                relevance=lambda sentence: 0.0,  # an excerpt starts at the start
            )
            for turn in each.turns
            if turn.role in ("user", "assistant")
        ]
        for each in reversed(rounds)
    ]
    folded = [
        Item("task", str(turn.memory.ref), label, gist.text, place=(turn.memory.position or 0,))
        for gist in gists
        for turn, _ in gist.said[:1]
        for label in [f"#{gist.number} {when(turn.at)} in brief"]
    ]
    last, earlier = ([item for items in part for item in items] for part in (recent[:1], recent[1:]))
    return [*last, *folded[:_FIRST_GISTS], *earlier, *folded[_FIRST_GISTS:]]


def returned(rounds: Sequence[Round], relevance: Callable[[str], float]) -> tuple[list[Item], list[Dropped]]:
    """The results of tools, newest first. A failure is dropped once the same call has succeeded."""
    calls: dict[str | None, str] = {}
    results = []
    for turn in (turn for each in rounds for turn in each.turns):
        if turn.role == "call":
            calls[turn.call or turn.tool] = turn.text
        elif turn.role == "tool":
            results.append((turn, calls.get(turn.call or turn.tool)))
    items, dropped, succeeded = [], [], set()
    for turn, call in reversed(results):
        ref, name = str(turn.memory.ref), call if call and len(call) <= _LONGEST_CALL else turn.tool or "a tool"
        if turn.failed and call in succeeded:
            dropped.append(Dropped(ref, "errors", "the same call succeeded later"))
            continue
        if call and not turn.failed:
            succeeded.add(call)
        section, label = ("errors", f"{name} failed") if turn.failed else ("results", name)
        items.append(
            Item(section, ref, f"{when(turn.at)}, {label}", turn.text, Citation.of(turn.memory), relevance=relevance)
        )
    return items, dropped
