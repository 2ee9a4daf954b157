"""Go on with the conversation that a transcript shows, whether or not it ever had a session."""

import asyncio
import math
from collections.abc import Mapping

from termdeck.agents.catalogue import profile_named
from termdeck.agents.launch import Launch
from termdeck.agents.logs.formats import LOG_VARIABLES
from termdeck.core.conversation import Conversation
from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
from termdeck.deck import lifecycle
from termdeck.deck import resume as resuming
from termdeck.deck.containers.agent_logs import is_container_home
from termdeck.deck.deck import Deck
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.restore.elsewhere import refuse_if_open
from termdeck.deck.restore.relocation import folder_instead, relocate_for
from termdeck.deck.session import Session
from termdeck.deck.tabs import Viewpoint
from termdeck.transcripts.sources import AgentLog
from termdeck.turns.transcripts.library import Library


async def go_on(
    deck: Deck,
    conversation: Conversation,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
    fork: bool,
    cwd: str | None = None,
) -> Session:
    """A session that still runs the conversation is only focused, unless it is to move to `cwd`."""
    # One at a time, so that of two requests at once the second finds the first's session.
    async with deck.part(Library).going_on:
        for record in deck.part(Library).origins().holders(conversation.id)[:1]:
            if fork and record.agent != conversation.agent:
                break  # The agent was typed into a shell, so fork from its log instead.
            if fork:
                return await resuming.fork(deck, record, env, viewpoint)
            session = deck.sessions.open.get(record.id)
            if session is None or record.ended_at or cwd not in (None, record.cwd):
                session = await resuming.resume(deck, record, env, viewpoint, cwd=cwd)
            deck.tabs.focus(viewpoint, session.id)
            return session
        return await _in_new_session(deck, conversation, env, viewpoint, fork, cwd)


async def _in_new_session(
    deck: Deck,
    conversation: Conversation,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
    fork: bool,
    cwd: str | None,
) -> Session:
    source = await asyncio.to_thread(deck.part(Library).origins(env).find_source, conversation)
    contained = _contained_holder(deck, conversation)
    profile = profile_named(deck.profiles, contained.agent if contained else conversation.agent)
    if profile.log_format and source is None:
        raise TermdeckError(
            f"{profile.name} no longer has its log of this conversation, so it cannot go on; "
            f"`termdeck transcript export {conversation.id}` gives the text for a new one"
        )
    if isinstance(source, AgentLog) and is_container_home(dict(source.env), deck.paths):
        # Outside, the agent would run whatever settings and plugins a container left in that home.
        if not contained:
            words = " ".join(profile.resume).format(conversation=conversation.id)
            raise TermdeckError(
                "this conversation was held in a container, and goes on only in one: run "
                f"`termdeck new --agent {profile.name} --docker IMAGE -- {profile.program} {words}`"
            )
    elif isinstance(source, AgentLog):
        env = {name: value for name, value in env.items() if name not in LOG_VARIABLES}
        env |= dict(source.env)
    if not fork:
        await refuse_if_open(deck, profile, conversation.id, env)
    own, cure = conversation.details.folder, f"termdeck transcript resume {conversation.id}"
    folder = cwd or await folder_instead(deck, own, profile.name, cure)
    launch = Launch(fork=conversation.id) if fork else Launch(resume=conversation.id)
    if folder != own and not contained:
        await relocate_for(profile, launch, folder, env)
    image = contained.image if contained else None
    wanted = NewSession(folder, env, profile.name, None, launch, image)
    session = lifecycle.create(deck, wanted)
    session.record.conversation = launch.resume
    place(deck, session, viewpoint, Placement())
    size_for_pane(deck, session, viewpoint)
    await lifecycle.start(deck, session, launch)
    return session


def _contained_holder(deck: Deck, conversation: Conversation) -> SessionRecord | None:
    """A session names only its latest conversation. An earlier one must stay in its container."""
    log_format = profile_named(deck.profiles, conversation.agent).log_format
    for record in deck.sessions.records.values():
        profile = deck.profiles.get(record.agent)
        if (
            record.image
            and (profile and profile.log_format, record.cwd)
            == (log_format, conversation.details.folder)
            and record.created_at <= conversation.updated_at
            and conversation.started_at <= (record.ended_at or math.inf)
        ):
            return record
    return None
