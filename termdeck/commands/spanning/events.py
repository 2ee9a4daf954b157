"""Another machine's events go only to the caller. They never reach this one's log or hooks."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict

from termdeck.commands.forwarding import link_return, run_on
from termdeck.commands.naming import with_ids_here
from termdeck.commands.spanning.gathering import Gathering, Row, marked
from termdeck.core.errors import TermdeckError
from termdeck.core.wire import WireError
from termdeck.deck.events import Changed
from termdeck.machines.calls import Unreachable
from termdeck.machines.machines import Machines
from termdeck.machines.messages import Time, checked


class _Happened(TypedDict):
    type: str
    time: Time


async def events(gathering: Gathering) -> list[Row]:
    if not gathering.arguments.get("follow"):
        rows = marked(await gathering.everywhere(list[_Happened]))
        return sorted(rows, key=lambda event: event["time"])
    if gathering.only:
        await _follow(gathering, gathering.only)
    else:
        await _follow_all(gathering)
    return []


async def _follow_all(gathering: Gathering) -> None:
    """Follow every machine, including one that is added while this runs."""
    deck, followed = gathering.context.deck, dict[str, asyncio.Task[None]]()

    async def follow(machine: str) -> None:
        try:
            await _follow(gathering, machine)
        except TermdeckError as error:
            gathering.context.notice(str(error))

    def follow_new(_event: object = None) -> None:
        machines = gathering.machines
        for name in followed.keys() - machines:
            followed.pop(name).cancel()
        followed.update({one: deck.events.spawn(follow(one)) for one in {*machines} - {*followed}})

    stop = deck.events.listen(Changed, follow_new)
    try:
        follow_new()
        await gathering.run_here(gathering.arguments)
    finally:
        stop()
        for task in followed.values():
            task.cancel()


async def _follow(gathering: Gathering, machine: str) -> None:
    """After a break in the link, it goes on from the last event that it has passed on."""
    context, machines = gathering.context, gathering.context.deck.part(Machines)
    began, since = time.time(), gathering.arguments.get("since")
    wants_sessions = bool(gathering.only)  # Or else this machine's list has them.

    def hear(line: object) -> None:
        nonlocal since, wants_sessions
        event = _parsed(line)
        since = event["time"]
        if event["type"] == "sessions" and not wants_sessions:
            return
        wants_sessions &= event["type"] != "sessions"
        context.progress(json.dumps(with_ids_here(machine, event, False) | {"machine": machine}))

    while True:
        with suppress(Unreachable):
            link = (await machines.reach(machine)).link
            since = began + link.clock_ahead if since is None else since
            asked = {"follow": True, "since": since}
            await run_on(machine, gathering.command, replace(context, progress=hear), asked)
        await link_return(context, machine)


def _parsed(line: Any) -> Row:
    try:
        event: Row = json.loads(line)
    except (TypeError, ValueError, RecursionError) as error:
        raise WireError("an event is not JSON") from error
    checked(event, _Happened)
    return event
