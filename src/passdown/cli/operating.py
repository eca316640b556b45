"""Commands that look after a whole store."""

import io
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

import passdown
from passdown import packs
from passdown.cli.app import Call, command, subcommands
from passdown.cli.options import when

pack = subcommands("pack", "Packs: the vocabulary of a domain, as files that you can edit.")


@command("status")
def status(call: Call) -> None:
    """Show what the store holds, and anything that is degraded."""
    with call.open() as store:
        health = store.health()
    index = health.index
    lines = {
        "Store": f"{health.storage} (tenant {health.tenant}, format {health.format})",
        "Pack": health.pack,
        "Time zone": health.timezone,
        "Holds": ", ".join(f"{count:,} {name}" for name, count in health.counts.items()),
        "Head": health.head,
        "Index": index
        and f"generation {index['generation']}, sealed to event {index['sealed_to']:,}, {index['lag']:,} after it",
        "Vectors": ", ".join(f"{name} {value}" for name, value in health.vectors.items()),
        "Maintained": health.last_maintenance and when(health.last_maintenance),
        "Degraded": "\n            ".join(f"{part}: {reason}" for part, reason in health.degraded.items()) or "nothing",
    }
    call.show(health, "\n".join(f"{label + ':':<12}{value}" for label, value in lines.items() if value))


@command("verify")
def verify(
    call: Call, head: Annotated[str | None, typer.Option(help="A head saved earlier, to detect a cut-off end.")] = None
) -> None:
    """Check the ledger's chain, and every row against it. Exits 1 if anything was tampered with."""
    with call.open() as store:
        result = store.ledger.verify(head)
    call.show(
        {"ok": result.ok, "first_bad": result.first_bad, "reason": result.reason, "head": str(result.head)},
        f"The ledger verifies: {result.head.seq:,} events.\nHead: {result.head}"
        if result.ok
        else f"The ledger does not verify: {result.reason}.",
    )
    if not result.ok:
        raise typer.Exit(1)


@command("export")
def export(
    call: Call,
    file: Annotated[str, typer.Argument(help="Default: stdout.")] = "-",
    output: Annotated[str | None, typer.Option("--output", "-o", help="The same as FILE.")] = None,
) -> None:
    """Write the whole store, history included, as JSON Lines."""
    file = output or file
    with call.open() as store:
        if file == "-":
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="\n")
            store.export(sys.stdout)
        else:
            head = store.export(file)
            call.show({"file": file, "events": head.seq, "head": str(head)}, f"Exported {head.seq:,} events to {file}.")


@command("restore")
def restore(call: Call, file: Annotated[str, typer.Argument(help="An export, or - for stdin.")]) -> None:
    """Replay an export into a new store, of either kind."""
    with call.open(create=True) as store:
        head = store.restore(sys.stdin.buffer if file == "-" else file)
        store.sync()
    call.show({"events": head.seq, "head": str(head)}, f"Restored {head.seq:,} events.\nHead: {head}")


@command("backup")
def backup(call: Call, file: Path) -> None:
    """Copy the live store to a new SQLite file, and verify the copy."""
    with call.open() as store:
        made = store.backup(file)
    held = "every tenant" if made.every_tenant else f"tenant {store.tenant} only"
    call.show(
        {"file": made.path, "head": str(made.head), "every_tenant": made.every_tenant},
        f"Backed up {held} to {made.path}.\nHead: {made.head}",
    )


@command("sync")
def sync(call: Call) -> None:
    """Finish indexing and, with --semantic, make the vectors that are missing."""
    with call.open() as store:
        store.sync()
        health = store.health()
    call.show({"index": health.index, "vectors": health.vectors}, f"Indexed {health.counts['memories']:,} memories.")
    for part, reason in health.degraded.items():
        call.note(f"{part}: {reason}")


@command("reindex")
def reindex(call: Call) -> None:
    """Rebuild the search index from the database."""
    with call.open() as store:
        store.reindex()
        health = store.health()
    call.show(health.index, f"Indexed {health.counts['memories']:,} memories.")


@command("erase")
def erase(
    call: Call,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID_OR_REF]...")] = None,
    user: Annotated[str | None, typer.Option(help="This user's profile, private memories and sessions.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even at a terminal.")] = False,
) -> None:
    """Destroy a user's data or some memories, and all that derives from them. It cannot be undone."""
    if user is None and not ids:
        raise typer.BadParameter("give --user, or the IDs or refs of memories")
    with call.open() as store:
        if not yes and sys.stdin.isatty():
            what = [*([f"everything of user {user}"] if user else []), *(ids or ())]
            typer.confirm(f"Erase {', '.join(what)} for good?", abort=True, err=True)
        done = store.erase(user=user, ids=ids or ())
    call.show(
        done,
        f"Erased memories: {done.memories:,}. Profile entries: {done.facts:,}. "
        f"Authors blanked: {done.authors_blanked:,}."
        if done.events or done.authors_blanked
        else f"Nothing is stored for user {user}. User IDs compare exactly, case included.",
    )
    if done.spared:
        call.note(f"Facts about {', '.join(done.spared)} were left: an ID in another case is another user.")


@command("copy", pack)
def copy_pack(call: Call, name: str, folder: Path) -> None:
    """Copy a built-in pack to a new folder, to edit and then use with --pack FOLDER."""
    if name not in packs.built_in():
        raise passdown.NotFound(f"there is no built-in pack {name}; there are {' and '.join(packs.built_in())}")
    try:
        shutil.copytree(packs.BUILT_IN / name, folder, copy_function=shutil.copyfile)
    except OSError as error:
        raise passdown.InvalidInput(f"cannot create {folder}: {error.strerror}") from None
    call.show({"folder": str(folder)}, f"Copied the {name} pack to {folder}. Use it with --pack {folder}")
