"""Start a session's program in its image."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from termdeck.agents.channel import channel_of
from termdeck.agents.launch import Invocation, Launch, invocation, names_data_folder
from termdeck.agents.logs.formats import LOG_VARIABLES, log_format
from termdeck.agents.profile import Profile
from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.errors import UsageError
from termdeck.core.session import Image
from termdeck.deck.containers.agent_logs import bring_in
from termdeck.deck.containers.removals import Removals
from termdeck.deck.containers.wrapping import Container, Inside, wrap
from termdeck.deck.deck import Deck
from termdeck.deck.reload import settings_for
from termdeck.deck.session import Session
from termdeck.deck.worktrees import Setups


def contained(profile: Profile) -> Profile:
    """Neither a hook nor a port reaches across, so requests are read from the screen."""
    if names_data_folder(profile.start):  # Nor does termdeck's own folder.
        profile = replace(profile, start=(), resume=())
    return replace(profile, channel="none")


def check_mode(profile: Profile, permission: str | None) -> None:
    channel = channel_of(profile)
    if channel and channel.holds_modes and permission not in (None, "default", "full"):
        raise UsageError(
            f"in a container, nothing can hold {profile.name} to `{permission}`; "
            "use `--permission full`, or another agent"
        )


def as_in_image(command: Sequence[str], profile: Profile) -> list[str]:
    """A built-in agent runs with this machine's Python, which the image does not have."""
    own = profile.command
    if len(own) > 1 and list(command[: len(own)]) == own:
        return [*profile.program.split(), *command[len(own) :]]
    return list(command)


async def invocation_inside(
    deck: Deck, session: Session, image: Image, launch: Launch, env: Mapping[str, str]
) -> tuple[Invocation, list[str]]:
    """The engine's command line, and the one that removes the container afterwards."""
    record = session.record
    check_mode(session.profile, launch.permission)
    settings = (await settings_for(deck, env))[ContainerSettings]
    container = Container(image.name, image.with_key, settings, deck.paths)
    planned = invocation(contained(session.profile), launch, "sh")
    name, format = f"termdeck-{record.id}-{record.launches}", session.profile.log_format
    # The last launch's container must have let go of the conversation.
    await deck.part(Removals).finished()
    if earlier := launch.resume or launch.fork or "":
        homes = (*reversed(record.log_homes), env)
        await asyncio.to_thread(bring_in, format, earlier, record.cwd, deck.paths, homes)
    if format and (launch.resume or (launch.fork and session.profile.tied_to_folder)):
        await asyncio.to_thread(_relocate, container, session, earlier, env)
    # A new worktree's setup runs inside too: a fork brings along files that a container wrote.
    command = deck.part(Setups).before(as_in_image(planned.command, session.profile), record.cwd)
    inside = Inside(name, command, record.cwd, planned.env, (), format, earlier)
    wrapped = await asyncio.to_thread(wrap, container, inside, {**env, **planned.env})
    deck.sessions.saw_agent(session, wrapped.log_home, 0)
    own = {name: value for name, value in wrapped.env.items() if env.get(name) != value}
    return Invocation(wrapped.command, own, planned.conversation), wrapped.removal


def _relocate(
    container: Container, session: Session, conversation: str, env: Mapping[str, str]
) -> None:
    """Tell the agent if the conversation's folder has changed. For that too it runs inside."""
    profile, cwd = session.profile, session.record.cwd
    program = as_in_image(profile.command, profile)
    inside = Inside(f"termdeck-{session.id}-moving", program, cwd, terminal=False)
    wrapped = wrap(container, replace(inside, log_format=profile.log_format), env)
    # The format finds the log by the environment that it is given; the engine needs the user's.
    users = [f"{name}={wrapped.env[name]}" for name in LOG_VARIABLES if name in wrapped.env]
    others = {name: value for name, value in wrapped.env.items() if name not in LOG_VARIABLES}
    log_format(profile.log_format).relocate(
        conversation, cwd, ["/usr/bin/env", *users, *wrapped.command], others | wrapped.log_home
    )
