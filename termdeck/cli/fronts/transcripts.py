import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from typing import Any

from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result
from termdeck.commands.handlers import transcripts as handlers
from termdeck.commands.registry import checked_arguments
from termdeck.commands.routing import ON
from termdeck.core.conversation import Conversation, Node
from termdeck.core.text import one_line, plural
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import IndexProgress
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, plain

_PIPE_COLUMNS = 100
_WIDEST = 120
_UNWRAPPED = 1 << 20
_SHORT_ID = 8


class _Meter:
    """Shows on a terminal how far a scan has come. A short one reports only its end."""

    def __init__(self) -> None:
        self._shown = False

    def __call__(self, progress: IndexProgress) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        for problem in progress.problems:
            print(f"termdeck: {problem}", file=sys.stderr)
        self._shown = progress.done < progress.total and sys.stderr.isatty()
        if self._shown:
            said = (
                f"indexing {progress.done / progress.total:.0%} of {progress.total / 2**20:.0f} MB"
            )
            print(said, end="", file=sys.stderr, flush=True)


def _result(call: CommandCall) -> Any:
    if call.is_remote:
        return call.result()
    given = {name: one for name, one in call.arguments.items() if name != ON}
    arguments = checked_arguments(call.command, given)
    return getattr(handlers, call.command.function)(call.context(), report=_Meter(), **arguments)


def transcript_list(call: CommandCall) -> None:
    rows = [
        row
        | {
            "updated": _date(row["updated_at"]),
            "folder": row["folder"]
            if row.get("machine")
            else abbreviated(row["folder"], os.environ),
            "session": row["session_name"],
            "title": one_line(row["title"], 50),
        }
        for row in _result(call)
    ]
    columns = ("id", "agent", "updated", "title", "session", "turns", "folder")
    _print(call, rows, columns, "There are no transcripts here.")


def transcript_search(call: CommandCall) -> None:
    rows = [row | {"when": _date(row["time"]), "snippet": _labelled(row)} for row in _result(call)]
    _print(call, rows, ("id", "agent", "when", "snippet"), "Nothing matches.")


def _labelled(hit: dict[str, Any]) -> str:
    labels = filter(None, ("rewound" if hit["rewound"] else "", one_line(hit["subagent"], 30)))
    return " ".join([*(f"[{label}]" for label in labels), hit["snippet"]])


def _print(call: CommandCall, rows: list[Any], columns: tuple[str, ...], nothing: str) -> None:
    """A terminal gets one line a row, with ids only as long as tells them apart."""
    if not sys.stdout.isatty():
        print_result(rows, columns)
        return
    from termdeck.ui.text.results import table
    from termdeck.ui.text.spans import clip

    with closing(Transcripts(call.paths)) as index:
        rows = [row | {"id": _short(index, row["id"])} for row in rows]
    width = shutil.get_terminal_size().columns
    print("\n".join(plain(clip([("", line)], width)) for line in table(rows, columns)) or nothing)


def _short(index: Transcripts, id: str) -> str:
    starts = (id[:length] for length in range(_SHORT_ID, len(id), 5))
    return next((start for start in starts if index.starting(start) == [id]), id)


def _date(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"


def transcript_show(call: CommandCall) -> None:
    if call.machine:
        from termdeck.cli.remote_transcripts import conversation_of, nodes_of

        shown = call.result()
        _read(call, conversation_of(shown), nodes_of(shown["entries"]))
        return
    with handlers.opened(call.context(), _Meter()) as archive:
        found = archive.find(call.arguments["transcript"])
        _read(call, found, archive.index.tree(found.id))


def _read(call: CommandCall, found: Conversation, nodes: Iterable[Node]) -> None:
    if not sys.stdout.isatty():
        # A pipe cannot unfold, and what reads it wants a program's lines whole.
        lines = _lines(found, nodes, _UNWRAPPED if found.plain else _PIPE_COLUMNS, full=True)
        sys.stdout.writelines(plain(line).rstrip() + "\n" for line in lines)
        return
    from termdeck.cli.ansi import Ansi
    from termdeck.cli.pager import page
    from termdeck.config.sections.general import General
    from termdeck.config.themes import load_theme

    ansi = Ansi(load_theme(call.paths, call.context().settings[General].theme), os.environ)
    columns = shutil.get_terminal_size().columns
    columns = columns if found.plain else min(columns, _WIDEST)
    page(map(ansi.text, _lines(found, nodes, columns, call.arguments["full"])))


def _lines(found: Conversation, nodes: Iterable[Node], columns: int, full: bool) -> Iterator[Line]:
    from termdeck.core.conversation import EntryKind
    from termdeck.ui.text.transcript import header_lines, node_lines

    yield from header_lines(found, columns)
    yield []
    above = None
    for node in nodes:
        unfolded = full or node.entry.kind not in (EntryKind.TOOL, EntryKind.THINKING)
        yield from node_lines(node, columns, unfolded, above)
        above = node


def transcript_export(call: CommandCall) -> None:
    arguments = call.arguments
    if arguments["output"]:
        _result(call)
        return
    if call.machine:
        sys.stdout.write(call.result())
        return
    with handlers.opened(call.context(), _Meter()) as archive:
        sys.stdout.writelines(
            handlers.exported(archive, arguments["transcript"], arguments["format"])
        )


def transcript_forget(call: CommandCall) -> None:
    forgotten = _result(call)
    count, erased = len(forgotten["transcripts"]), len(forgotten["erased"])
    said = f"forgot {plural(count, 'transcript')}"
    if erased:
        said += f", and the raw output of {plural(erased, 'closed session')}"
    print(said)
    for id in forgotten["still_open"]:
        print(f"session {id} still has it on its screen; close it, then forget {id}")
    for path in forgotten["not_erased"]:
        print(f"{path} may still hold its words; remove that when you no longer need it")
