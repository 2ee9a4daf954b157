"""Show what would come along from tmux, and write it on a yes."""

import os
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from termdeck.admin.tmux_import.bindings import KeyCarrier
from termdeck.admin.tmux_import.habits import TmuxHabits, read_habits
from termdeck.admin.tmux_import.loading import usual_files
from termdeck.admin.tmux_import.options import carry_options
from termdeck.admin.tmux_import.proposal import Proposal
from termdeck.cli.asking import agreed, can_ask
from termdeck.commands.context import Context
from termdeck.commands.handlers.config import change_file, saved_settings
from termdeck.config.settings import Settings
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible

_WIDEST_LEFT = 36
_NAVIGATOR = (
    "For the keys to lead out of vim too, add the lines for vim or neovim from the manual's page "
    '"Coming from tmux".'
)


def import_tmux(context: Context, named: Sequence[str], yes: bool) -> None:
    files = [Path(name) for name in named] or usual_files(os.environ)
    for file in files:
        if not file.exists():
            raise TermdeckError(f"{file}: there is no such file; check its name")
    settings, target = saved_settings(context), context.paths.config_file
    habits = read_habits(files, os.environ)
    proposal = _propose(habits, settings)
    read = " and ".join(one_line(str(file), 1000) for file in files)
    print(
        f"Read {read}." if files else "tmux has no configuration here, so these are its defaults."
    )
    print("\n".join(_report(proposal, shutil.get_terminal_size().columns)), end="\n\n")
    if all(value is None for value in proposal.changes.values()):
        print(f"{target} has all of this already.")
    elif yes or (can_ask() and agreed(f"Write this to {target}, keeping its comments?")):
        # The file may have changed while the question waited.
        print(change_file(context, lambda now: _propose(habits, now).changes) or f"Wrote {target}.")
        if any(key[:2] == ("keys", "passthrough") for key in proposal.changes):
            print(_NAVIGATOR)
    else:
        print("Nothing was written." + ("" if can_ask() else " With --yes it is."))


def _propose(habits: TmuxHabits, settings: Settings) -> Proposal:
    proposal = Proposal(settings)
    KeyCarrier(habits, proposal).carry()
    carry_options(habits, proposal)
    proposal.left_out += habits.left_out
    return proposal


def _report(proposal: Proposal, columns: int) -> Iterator[str]:
    sections: dict[str, Sequence[tuple[str, str]]] = {
        "Carried over": proposal.carried,
        "termdeck's own keys that make way": proposal.moved,
        "Not carried over": proposal.left_out,
    }
    for title, rows in sections.items():
        if rows:
            yield from ("", title)
            width = min(max(len(left) for left, _ in rows), max(_WIDEST_LEFT, columns // 2 - 4))
            for left, right in rows:
                lefts = _wrapped(left, width)
                rights = _wrapped(right, max(20, columns - width - 5))
                for one, other in zip_longest(lefts, rights, fillvalue=""):
                    yield f"  {one:{width}}  {other}".rstrip()


def _wrapped(text: str, width: int) -> list[str]:
    """Nothing is cut off: a shell line that the user agrees to must be seen whole."""
    return textwrap.wrap(visible(text), width, subsequent_indent="  ", break_on_hyphens=False)
