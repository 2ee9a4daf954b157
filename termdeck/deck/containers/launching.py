"""Start a session's program in its image."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from termdeck.agents.launch import Invocation, Launch, invocation
from termdeck.agents.profile import Profile
from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.session import Image
from termdeck.deck.containers.removals import Removals
from termdeck.deck.containers.wrapping import Container, Inside, wrap
from termdeck.deck.deck import Deck
from termdeck.deck.reload import settings_for
from termdeck.deck.session import Session


def contained(profile: Profile) -> Profile:
    """Neither a hook nor a port reaches across, so requests are read from the screen."""
    return replace(profile, channel="none")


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
    settings = (await settings_for(deck, env))[ContainerSettings]
    container = Container(image.name, image.with_key, settings, deck.paths)
    planned = invocation(contained(session.profile), launch, "sh")
    name, format = f"termdeck-{record.id}-{record.launches}", session.profile.log_format
    command = as_in_image(planned.command, session.profile)
    inside = Inside(name, command, record.cwd, planned.env, log_format=format)
    wrapped = await asyncio.to_thread(wrap, container, inside, {**env, **planned.env})
    # The last launch's container must have let go of the conversation.
    await deck.part(Removals).finished()
    own = {name: value for name, value in wrapped.env.items() if env.get(name) != value}
    return Invocation(wrapped.command, own, planned.conversation), wrapped.removal
