"""Start a session's program in its image."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from termdeck.agents.launch import Invocation, Launch, invocation
from termdeck.agents.profile import Profile
from termdeck.config.sections.containers import ContainerSettings
from termdeck.deck.containers.images import Images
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
    deck: Deck, session: Session, launch: Launch, env: Mapping[str, str]
) -> Invocation:
    images, record = deck.part(Images), session.record
    with_key = bool(images.with_key.get(record.id))
    settings = (await settings_for(deck, env))[ContainerSettings]
    container = Container(images.get(record.id) or "", with_key, settings, deck.paths)
    planned = invocation(contained(session.profile), launch, "sh")
    name, format = f"termdeck-{record.id}-{record.launches}", session.profile.log_format
    command = as_in_image(planned.command, session.profile)
    inside = Inside(name, command, record.cwd, planned.env, log_format=format)
    wrapped = await asyncio.to_thread(wrap, container, inside, {**env, **planned.env})
    # The last launch's container must have let go of the conversation.
    await deck.part(Removals).finished()
    deck.part(Removals).set(record.id, wrapped.removal)
    own = {name: value for name, value in wrapped.env.items() if env.get(name) != value}
    return Invocation(wrapped.command, own, planned.conversation)
