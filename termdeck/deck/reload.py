"""Take new settings while running. When they are wrong, the old ones stay."""

import asyncio
from collections.abc import Mapping

from termdeck.agents.catalogue import Profiles, load_profiles
from termdeck.config.schema import ConfigError
from termdeck.config.settings import Settings, load_settings
from termdeck.core.overrides import adds_overrides
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed


async def settings_for(deck: Deck, env: Mapping[str, str]) -> Settings:
    """The deck's own, unless a caller's environment overrides them."""
    if adds_overrides(env):
        return await asyncio.to_thread(load_settings, deck.paths, env)
    return deck.settings


async def reload_settings(deck: Deck) -> None:
    def load() -> tuple[Settings, Profiles]:
        settings = load_settings(deck.paths)
        for check in deck.settings_checks:
            check(settings)
        return settings, load_profiles(settings)

    try:
        deck.settings, deck.profiles = await asyncio.to_thread(load)
    except ConfigError as error:
        raise ConfigError(f"{error}; the old settings stay") from error
    for session in deck.sessions:
        session.profile = deck.profiles.get(session.record.agent, session.profile)
    deck.events.emit(Reloaded())
    deck.events.emit(Changed())
