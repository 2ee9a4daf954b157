"""From what the user asked for to the exact command that the keeper runs."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import field, replace

from termdeck.agents.find_program import locate
from termdeck.agents.launch import Launch, eased, invocation, names_data_folder
from termdeck.agents.profile import Profile
from termdeck.agents.readiness import check_mode_holds
from termdeck.config.sections.general import General
from termdeck.core.dataclass import dataclass
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.login_shell import as_login_shell
from termdeck.deck.reload import settings_for
from termdeck.deck.session import Session
from termdeck.deck.worktrees import Setups


@dataclass(frozen=True)
class ReadyProgram:
    command: Sequence[str]
    """Its first word is an absolute path."""
    env: Mapping[str, str] = field(default_factory=dict)
    """What this one program adds to the session's environment."""
    conversation: str | None = None
    stdin: str = ""
    """A file to read instead of the pty."""
    container_removal: Sequence[str] = ()


async def prepare_program(
    deck: Deck, session: Session, launch: Launch, env: Mapping[str, str], spare_path: str
) -> ReadyProgram:
    record, caller = session.record, deck.part(Environments).whole(session.id)
    # A copy of a conversation that was held in a container is held in one too.
    parent_home: Mapping[str, str] = {}
    for other in deck.sessions.records.values() if launch.fork else ():
        if other.conversation == launch.fork:
            record.image, parent_home = record.image or other.image, other.log_home
    removal: Sequence[str] = ()
    if record.image:
        from termdeck.deck.containers.launching import invocation_inside

        planned, removal = await invocation_inside(deck, session, record.image, launch, caller)
    else:
        general = (await settings_for(deck, caller))[General]
        shell = general.shell or env.get("SHELL") or "/bin/sh"
        planned = invocation(await _with_users_log(session, launch, env), launch, shell)
        if session.is_agent and not (launch.resume or launch.fork):
            await asyncio.to_thread(check_mode_holds, session.profile, launch.permission, env)
        if launch.permission:
            planned = await asyncio.to_thread(
                eased, planned, session.profile, launch.permission, record.cwd, env
            )
        if general.login_shell and not (session.is_agent or launch.command):
            planned = as_login_shell(planned, env)
    added = dict(planned.env)
    found = await asyncio.to_thread(
        locate, planned.command[0], session.profile, record.cwd, {**env, **added}, spare_path
    )
    if launch.fork and planned.conversation and session.profile.log_format:
        from termdeck.agents.logs.formats import log_format

        logs = log_format(session.profile.log_format)
        home = record.log_home if record.image else {**env, **parent_home}
        await asyncio.to_thread(logs.copy, launch.fork, planned.conversation, record.cwd, home)
    if found.search_path:
        added["PATH"] = found.search_path
    command = [found.program, *planned.command[1:]]
    if not record.image:
        command = deck.part(Setups).before(command, record.cwd)
    deck.part(Setups).pop(record.cwd, None)
    return ReadyProgram(command, added, planned.conversation, container_removal=removal)


async def _with_users_log(session: Session, launch: Launch, env: Mapping[str, str]) -> Profile:
    """An agent is not told to log in termdeck's folder if its user has chosen otherwise."""
    profile = session.profile
    if profile.log_format and names_data_folder(profile.start):
        from termdeck.agents.logs.formats import log_format

        logs, arguments = log_format(profile.log_format), (*profile.arguments, *launch.command)
        if await asyncio.to_thread(logs.has_own_place, arguments, session.record.cwd, env):
            return replace(profile, start=())
    return profile
