"""Tell another machine which of its folders stands for the caller's."""

import asyncio
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from termdeck.commands.context import Context
from termdeck.commands.declaration import Command
from termdeck.commands.routing import CWD, is_path_there, split_folder, works_in_folder
from termdeck.core.project import CheckoutPrints
from termdeck.deck.foreground import current_folder
from termdeck.machines.machines import Machines
from termdeck.machines.messages import Call, Caller, FarFolder, checked
from termdeck.workspace.projects.checkouts import prints_of

_PRINTS_LIMIT = 64 << 10


async def whereabouts(
    context: Context, machine: str, command: Command, given: Mapping[str, Any], cwd: str | None
) -> FarFolder:
    home = context.env.get("HOME", "").rstrip("/")
    paths = [cwd, *(given.get(param.name) for param in command.params if is_path_there(param))]
    told = FarFolder(cwd, home if home and home in repr(paths) else "")
    if not works_in_folder(command, {**given, CWD: cwd}):
        return told
    owner, folder = split_folder(context.paths, await _folder_of(context))
    if owner == machine:
        told.start = folder
    elif owner:
        link = (await context.deck.part(Machines).reach(owner)).link
        call = Call("project fingerprints", {}, Caller(), FarFolder(folder))
        reply = await link.open(call, _PRINTS_LIMIT).last_reply()
        told.checkout = checked(reply.result, CheckoutPrints)
    elif os.path.realpath(folder) != os.path.realpath(home or "/"):  # Home stands for home.
        told.checkout = await asyncio.to_thread(prints_of, Path(folder))
    told.home_will_do = command.name == "new" and _is_plain_shell(given) and not cwd
    return told


async def _folder_of(context: Context) -> str:
    deck = context.deck
    if context.client is None or split_folder(context.paths, context.cwd)[0]:
        return context.cwd
    focused = deck.sessions.everywhere.get(deck.tabs.focused(context.client) or "")
    return await current_folder(deck, focused) if focused else context.cwd


def _is_plain_shell(given: Mapping[str, Any]) -> bool:
    does_more = given.keys() & {"command", "prompt", "model", "worktree", "docker"}
    return given.get("agent", "shell") == "shell" and not does_more
