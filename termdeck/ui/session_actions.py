"""What both a pane's keys and the sidebar can do to a session."""

import asyncio
from collections.abc import Sequence
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
from termdeck.core.text import listed
from termdeck.deck.foreground import current_folder, why_busy
from termdeck.deck.session import Session
from termdeck.ui.client import Client
from termdeck.ui.views.dialog import Ask, Confirm


def focused(client: Client) -> Session:
    if client.session is None:
        raise TermdeckError("there is no pane; start a session first")
    return client.session


async def folder_here(client: Client) -> str:
    """The focused pane's current folder; without a pane, the client's."""
    session = client.session
    return await current_folder(client.deck, session) if session else client.context.cwd


def rename_session(client: Client, record: SessionRecord) -> None:
    def rename(name: str) -> None:
        client.run("rename", session=record.id, name=name)

    title = f"Rename {client.deck.sessions.label(record.id)}"
    client.open(Ask(client, title, rename, record.name if record.named else ""))


def reopen_session(client: Client, record: SessionRecord) -> None:
    client.back_to_panes()
    client.run("resume", session=record.id)


def hand_over(client: Client, record: SessionRecord) -> None:
    from termdeck.ui.views.handoff import open_handoff

    client.spawn_opening(open_handoff(client, record))


def tell_to_go_on(client: Client, session: Session | None, cancel: bool = False) -> None:
    """With no session, every one that is limited or was cut off. No machine waits for another."""
    said: list[str] = []
    failures: list[TermdeckError] = []

    async def tell(machine: str) -> None:
        try:
            id = session and session.id
            answer = await client.call("go-on", on=machine, session=id, cancel=cancel)
            said.append(f"{machine}: {answer}" if machine else answer)
        except TermdeckError as error:
            said.append(str(error))
            failures.append(error)
        client.say("; ".join(said), error=bool(failures))

    shown = client.deck.sessions.everywhere.values()
    meant = [session] if session else [one for one in shown if one.limit or one.was_cut_off]
    for machine in {one.machine for one in meant} or [""]:
        client.spawn(tell(machine))


async def put_to_sleep(client: Client, sessions: Sequence[Session]) -> None:
    async def refusal(session: Session) -> str:
        try:
            await client.call("sleep", session=session.id)
        except TermdeckError as error:
            called = session.label.removeprefix(f"{session.machine}/")
            return str(error).replace(f"{session.name} cannot", f"{called} cannot", 1)
        return ""

    already = "already " if all(one.asleep for one in sessions) else ""
    with client.busy("sleep"):
        refusals = list(filter(None, await asyncio.gather(*map(refusal, sessions))))
    if refusals:
        raise TermdeckError(listed(refusals, joint="; "))
    which = f"{sessions[0].label} is" if len(sessions) == 1 else f"{len(sessions)} agents are"
    client.say(f"{which} {already}asleep; a key wakes {'it' if len(sessions) == 1 else 'each'}")


def close_session(client: Client, session: Session) -> None:
    async def close() -> None:
        with client.busy("close"):
            busy = await why_busy(client.deck, session)
        if busy:
            question = f"{busy}. End it, and close its pane?"
            yes = partial(client.run, "close", session=session.id)
            client.open(Confirm(client, "Close", question, yes))
        else:
            await client.call("close", session=session.id)

    client.spawn(close())
