"""Choose the folder that another machine's command runs in, and make its paths absolute."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from termdeck.commands.declaration import Command
from termdeck.commands.routing import CWD, is_dotted, is_path_there
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.machines.messages import Call, FarFolder
from termdeck.workspace.projects.checkouts import NoCheckout, matching_checkout


class ArrivedCall(NamedTuple):
    folder: str
    arguments: dict[str, Any]
    about: list[str]
    """The session that it names, if any."""


async def arrive(
    deck: Deck, command: Command, call: Call, notice: Callable[[str], None]
) -> ArrivedCall:
    where, folder, about = call.whereabouts, os.path.expanduser("~"), []
    if isinstance(word := call.arguments.get("session"), str):
        with suppress(TermdeckError):
            record = deck.sessions.record(word)
            folder, about = record.with_typed_agent().cwd, [record.id]
    if where.checkout or where.start:
        folder = where.start or await _matching_folder(deck, where, notice)
    paths = [
        one.name for one in command.params if is_path_there(one) and one.name in call.arguments
    ]
    if not (paths or where.cwd):
        return ArrivedCall(folder, call.arguments, about)
    return ArrivedCall(*await asyncio.to_thread(_with_paths, call, folder, paths), about)


async def _matching_folder(deck: Deck, where: FarFolder, notice: Callable[[str], None]) -> str:
    start, wanted = Path.home(), where.checkout
    assert wanted
    try:
        start = await deck.part(Projects).blocking(lambda db: matching_checkout(db, wanted, start))
        folder = os.path.normpath(start / wanted.inside)
        if Path(folder).is_relative_to(start) and await asyncio.to_thread(os.path.isdir, folder):
            return folder
        raise NoCheckout(f"{start} has no folder {wanted.inside}; name one there with --cwd")
    except NoCheckout as error:
        if not where.home_will_do:
            raise
        notice(f"{str(error).partition(';')[0]}; the shell starts in {start}")
        return str(start)


def _with_paths(call: Call, folder: str, names: list[str]) -> tuple[str, dict[str, Any]]:
    where, given, home = call.whereabouts, dict(call.arguments), os.path.expanduser("~")

    def absolute(path: str, start: str) -> str:
        # The caller's shell has put its own home in the place of `~`.
        if where.home and Path(path).is_relative_to(where.home) and not os.path.lexists(path):
            path = os.path.join(home, os.path.relpath(path, where.home))
        return os.path.normpath(os.path.join(start, os.path.expanduser(path)))

    if moved := given.get("workspace") or where.cwd:
        folder = absolute(moved, folder if is_dotted(moved) else home)
        if not os.path.isdir(folder):
            raise TermdeckError(f"there is no folder {folder}; create it, or choose another")
    for name in names:
        if name in (CWD, "workspace"):
            given[name] = folder
        elif not call.caller.in_deck:  # The deck's paths may start at the top of a workspace.
            value = given[name]
            many = isinstance(value, list)
            given[name] = (
                [absolute(one, folder) for one in value] if many else absolute(value, folder)
            )
    return folder, given
