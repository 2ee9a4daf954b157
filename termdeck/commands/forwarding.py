"""Run a command on another machine, and bring what it does to panes and focus back here."""

from collections.abc import Mapping
from typing import Any

from termdeck.commands.approving import calling_agent
from termdeck.commands.context import Context
from termdeck.commands.declaration import Command
from termdeck.commands.registry import checked_arguments
from termdeck.config.sections.approvals import ApprovalSettings
from termdeck.core.text import one_line
from termdeck.deck.placement import Placement
from termdeck.machines.machines import Machines
from termdeck.machines.messages import Call, Caller, Reply
from termdeck.machines.replica import Replica


async def run_on(
    machine: str, command: Command, context: Context, arguments: Mapping[str, object]
) -> Any:
    deck = context.deck
    values = checked_arguments(command, arguments).items()
    # What was not given is left out, so that a version that lacks it can do the rest.
    given = {name: one for name, one in values if not (one is None or one is False or one == [])}
    # An answer never waits for a link: by then it may not be what the user wants.
    wake = command.changes and "request" not in given
    replica = await deck.part(Machines).reach(machine, wake)
    from_a_pane = context.pane in deck.sessions.open

    def hear(reply: Reply) -> None:
        if pane := reply.pane:
            wish = Placement(pane.split, pane.tab, context.pane, pane.focus and not from_a_pane)
            replica.wished[pane.session] = context.viewpoint, wish
        elif reply.notice is not None:
            context.notice(f"{machine}: {one_line(reply.notice, 2000)}")
        else:
            context.progress(_named_here(replica, reply.item))

    call = replica.link.open(Call(command.name, given, caller_of(context)))
    call.on_reply = hear
    reply = await call.last_reply()
    if (focused := replica.mirrors.get(reply.focus or "")) and not from_a_pane:
        deck.tabs.focus(context.viewpoint, focused.id)
    return _named_here(replica, reply.result)


def caller_of(context: Context) -> Caller:
    return Caller(
        calling_agent(context),
        context.deck.settings[ApprovalSettings].from_agents,
        in_deck=context.client is not None,
        read_only=context.read_only,
    )


def _named_here(replica: Replica, value: object) -> object:
    mirror = replica.mirrors.get(value) if isinstance(value, str) else None
    return mirror.id if mirror else value
