import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from termdeck.checkpoints.diffs import Diffs
from termdeck.cli.call import CommandCall
from termdeck.cli.printing import print_result
from termdeck.commands.handlers.checkpoints import chosen_diff, chosen_history
from termdeck.core.checkpoint import CheckpointKind
from termdeck.core.text import one_line
from termdeck.ui.text.results import table
from termdeck.ui.text.spans import cells, clip, plain
from termdeck.workspace.files.names import shown

_COLUMNS = ("number", "taken", "session", "files", "lines", "what")
_LEAST_ROOM = 20


def workspace_of(call: CommandCall) -> dict[str, Any]:
    return {name: call.arguments[name] for name in ("session", "workspace")}


def checkpoint_list(call: CommandCall) -> None:
    rows = [_row(fields) for fields in call.result()]
    if sys.stdout.isatty():  # One line each: a prompt is cut to the room that the others leave.
        others = max(map(cells, table(rows, _COLUMNS[:-1])), default=0)
        room = max(_LEAST_ROOM, shutil.get_terminal_size().columns - others - 2)
        rows = [row | {"what": plain(clip([("", str(row["what"]))], room))} for row in rows]
    if rows:
        print_result(rows, _COLUMNS)
    coverage = call.run("checkpoint coverage", workspace_of(call))
    if coverage["skipped"]:
        print(one_line(coverage["skipped"], 400), file=sys.stderr)
    elif not rows:
        print(f"No checkpoints yet in {shown(call.path(coverage['workspace']))}.", file=sys.stderr)


def checkpoint_create(call: CommandCall) -> None:
    taken = call.result()
    print(f"Took checkpoint {taken['number']} ({taken['name']}).")


def checkpoint_show(call: CommandCall) -> None:
    fields = call.result()
    print_result({name: (fields | _row(fields))[name] for name in (*_COLUMNS, "kind", "workspace")})
    for each in fields["changes"]:
        print(f"  {each['status']:<10}{shown(each['path'])}  {_lines(each)}".rstrip())
    for path, why in fields["uncovered"].items():
        print(f"  {'no copy':<10}{shown(path)}  ({why})")


def checkpoint_diff(call: CommandCall) -> None:
    checkpoint, other, present = (call.arguments[x] for x in ("checkpoint", "other", "present"))
    if call.machine:
        exact = not sys.stdout.isatty()  # A patch that goes into a pipe must still apply.
        if checkpoint is None and not present:
            files = call.run("checkpoint news", workspace_of(call), exact=exact)
        else:
            files = call.run("checkpoint diff", call.arguments, exact=exact)
        _print_changes(call, [file["patch"] for file in files], bool(files))
        return
    with chosen_history(call.context(), **workspace_of(call)) as history:
        diff = chosen_diff(history, checkpoint, other, present)
        _print_changes(call, diff.patches(), bool(diff.changes))
        if checkpoint is None:
            Diffs(history).mark_seen(diff)


def _print_changes(call: CommandCall, patches: Iterable[str], has_any: bool) -> None:
    if has_any:
        print_diff(call, patches)
    else:
        print("Nothing has changed.", file=sys.stderr)


def print_diff(call: CommandCall, patches: Iterable[str]) -> None:
    """Highlighted and paged on a terminal; a plain unified diff into a pipe."""
    if sys.stdout.isatty():
        from termdeck.cli.pager import page

        page(_highlighted(call, patches))
    else:
        sys.stdout.writelines(patches)


def print_diff_start(call: CommandCall, patches: Iterable[str]) -> None:
    """On a terminal, as much as fills half of it, so that what came before stays in sight."""
    if sys.stdout.isatty():
        most = (os.get_terminal_size().lines or 24) // 2
        lines = list(islice(_highlighted(call, patches), most + 1))
        print("", *lines[:most], *(["…"] if lines[most:] else []), "", sep="\n")


def _highlighted(call: CommandCall, patches: Iterable[str]) -> Iterator[str]:
    from termdeck.cli.ansi import Ansi
    from termdeck.config.sections.general import General
    from termdeck.config.themes import load_theme
    from termdeck.ui.text.diff import diff_lines

    theme = load_theme(call.paths, call.context().settings[General].theme)
    ansi, columns = Ansi(theme, os.environ), os.get_terminal_size().columns or 80
    for index, patch in enumerate(patches):
        if index:
            yield ""
        yield from map(ansi.text, diff_lines(patch, columns))


def _row(fields: dict[str, Any]) -> dict[str, object]:
    return {
        "number": fields["number"],
        "taken": time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(fields["created_at"])),
        "session": fields["session_name"] or fields["session"],
        "files": fields["files"] or None,
        "lines": _lines(fields),
        "what": _what(fields),
    }


def _what(fields: dict[str, Any]) -> str:
    marks = "".join(f"({mark}) " for mark in ("undone", "shared") if fields[mark])
    if fields["kind"] == CheckpointKind.BEFORE_REVERT:
        return f"{marks}{fields['name']} ({fields['label']})"
    return marks + one_line(fields["title"], 100)


def _lines(fields: dict[str, Any]) -> str:
    return f"+{fields['added']} -{fields['removed']}" if fields["added"] + fields["removed"] else ""
