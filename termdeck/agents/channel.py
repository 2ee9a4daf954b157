"""A channel: how an agent tells termdeck its requests exactly, and takes the answers.

An agent that has one defines `CHANNEL` in the `channel.py` of its folder.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping, Sequence, Set
from typing import TYPE_CHECKING

from termdeck.agents.folders import agent_declaring, agent_module, agents_with
from termdeck.core.dataclass import dataclass

if TYPE_CHECKING:
    from pathlib import Path

    from termdeck.agents.logs.fields import Json
    from termdeck.agents.profile import Profile
    from termdeck.agents.recognise import Identity
    from termdeck.agents.request import Request
    from termdeck.core.answer import Answer
    from termdeck.core.gauges import LiveReading
    from termdeck.terminal.effects import ProgramReport


@dataclass(frozen=True, eq=False, kw_only=True)
class Offer:
    """What an agent asks through its channel. A subclass defines how the answers go back."""

    requests: Sequence[Request]
    """One approval, or questions that are answered together."""
    id: str = ""
    """The agent's own id for it, if it gives one. It is the same under every server."""
    in_pane: bool = False
    """The user may also answer it in the agent's own dialog, and the channel will not say so."""
    denied_together: str = ""
    """The agent rejects all the offers that share this when one of them is denied."""

    def output(self, answers: Sequence[Answer]) -> Json:
        """What a hook prints for the answers so far. Raises UsageError if the last does not fit."""
        return {}

    async def send(self, answers: Sequence[Answer]) -> None:
        """Where no hook waits: send an answer to each request, or those up to a denial."""


class PlainOffer(Offer):
    """For code of termdeck's own inside an agent, which takes the answer as it is."""

    def output(self, answers: Sequence[Answer]) -> Json:
        return {"decision": answers[-1].decision, "text": answers[-1].text}


@dataclass(frozen=True)
class OffersEnded:
    """The agent no longer waits for these."""

    ids: Set[str]
    denied: bool = False


@dataclass(frozen=True)
class ChannelState:
    connected: bool = False
    """The requests of a turn will come through it."""
    report: ProgramReport | None = None
    """The agent's state, if the channel tells it. It has then offered all that waits."""


class Channel:
    """Each method does nothing until a channel overrides it."""

    always_open = False
    """The agent offers every request to whichever server runs, however it was started."""
    holds_modes = False
    """The agent has no permission modes of its own, so without the channel it has every right."""

    def launch(self, options: Set[str]) -> tuple[list[str], dict[str, str]]:
        """The arguments and variables that open it, unless they override the user's `options`.

        A channel that stays shut empties its variables: a caller in another agent's pane has them.
        """
        return [], {}

    async def listen(
        self, env: Mapping[str, str]
    ) -> AsyncIterator[ChannelState | Offer | OffersEnded | Identity]:
        """All that comes from the program that was launched with `env`, other than by a hook."""
        yield ChannelState()

    def read_hook(self, payload: Json, tasks: Mapping[str, str]) -> Offer | None:
        """None for a payload that is not its own. `tasks` has each subagent's task, by its id."""
        return None

    def reading(self, session_folder: Path, conversation: str) -> LiveReading | None:
        """The cost, context and windows that the agent has left in that folder. It blocks."""
        return None


def channel_of(profile: Profile) -> Channel | None:
    return _channel_in(agent_declaring("channel", profile.channel))


def read_hook(payload: Json, tasks: Mapping[str, str]) -> Offer | None:
    """Any program may call the hook, whatever its profile says. It reads files, so use a thread."""
    channels = filter(None, map(_channel_in, agents_with("channel")))
    return next(filter(None, (channel.read_hook(payload, tasks) for channel in channels)), None)


def _channel_in(agent: str) -> Channel | None:
    module = agent_module(agent, "channel") if agent else None
    return module.CHANNEL if module else None
