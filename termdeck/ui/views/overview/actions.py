"""What the overview's keys do to sessions. Each leaves the overview open underneath."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.core.text import listed, one_line, plural
from termdeck.deck.foreground import why_busy
from termdeck.deck.session import Session
from termdeck.plans.runs import Runs
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_actions import hand_over, put_to_sleep, rename_session, tell_to_go_on
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.visits.visit import where_it_runs

_LONGEST_LABEL = 40


def for_session(
    client: Client, session: Session, targets: Callable[[], Sequence[Session]]
) -> dict[str, Handler]:
    """By action. `targets` gives the sessions for those that take several."""
    there = partial(where_it_runs, client, session)
    found: dict[str, Handler] = {
        "prompt": lambda: prompt(client, targets()),
        "interrupt": lambda: client.spawn(_interrupt(client, targets())),
        "close": lambda: client.spawn(_ask_to_close(client, targets())),
        "sleep": lambda: client.spawn(put_to_sleep(client, targets())),
        "review": there("review-changes", lambda: client.spawn_opening(_review(client, session))),
        "land": there("land", lambda: client.spawn_opening(land(client, session))),
        "transcript": there("read-transcript", partial(_read_transcript, client, session)),
        "rename": partial(rename_session, client, session.record),
    }
    if session.is_agent:
        found["queue"] = partial(_edit_queue, client, session)
        found["handoff"] = there("handoff", partial(hand_over, client, session.record))
    if session.limit or session.was_cut_off:
        found["go-on"] = partial(tell_to_go_on, client, session, bool(session.facts.at_reset))
    return found


def prompt(client: Client, sessions: Sequence[Session]) -> None:
    from termdeck.ui.views.composer import Composer

    client.context.check_writable("prompt")
    if others := [one.label for one in sessions if not (one.is_agent and one.is_alive)]:
        raise TermdeckError(f"no agent runs in {listed(others)}")
    client.open(Composer(client, *sessions))


async def _interrupt(client: Client, sessions: Sequence[Session]) -> None:
    first, *others = (one.id for one in sessions)
    client.say(await client.call("interrupt", session=first, also=others))


async def _ask_to_close(client: Client, sessions: Sequence[Session]) -> None:
    async def close() -> None:
        await asyncio.gather(*(client.call("close", session=one.id) for one in sessions))
        client.say(f"closed {plural(len(sessions), 'session')}")

    with client.busy("close"):
        reasons = await asyncio.gather(*(why_busy(client.deck, one) for one in sessions))
    busy = sum(map(bool, reasons))
    labels = listed([f"“{one_line(one.label, _LONGEST_LABEL)}”" for one in sessions])
    who_is = "It is" if len(sessions) == 1 else f"{busy} of them {'is' if busy == 1 else 'are'}"
    question = f"Close {labels}?" + (f" {who_is} busy, and will be cut short." if busy else "")
    title = f"Close {plural(len(sessions), 'session')}"
    client.open(Confirm(client, title, question, lambda: client.spawn(close())))


async def _review(client: Client, session: Session) -> None:
    from termdeck.ui.views.git.review import review_session

    await review_session(client, session)


async def land(client: Client, session: Session) -> None:
    """Its diff opens with the question over it, so a no leaves the user reading it."""
    from termdeck.ui.views.git.finish import FinishView, open_finish
    from termdeck.ui.views.git.review import worktree_actions

    if found := client.deck.part(Runs).of_session(session.id):
        raise TermdeckError(
            f"its work lands with the run “{found[0].title}”; "
            f"{chord(client.keymap, 'runs') or 'the palette'} lists the runs"
        )
    if not session.facts.worktree:
        raise TermdeckError(
            f"“{session.label}” works in no worktree, so its changes are in your folder already"
        )
    await open_finish(worktree_actions(client), session.folder)
    if client.views and isinstance(view := client.views[-1], FinishView):
        view.on_merge()


def _read_transcript(client: Client, session: Session) -> None:
    from termdeck.ui.views.transcripts.reader import Reader

    client.open(Reader(client, session.record))


def _edit_queue(client: Client, session: Session) -> None:
    from termdeck.ui.views.queue import QueueView

    client.open(QueueView(client, session))


async def start_another(client: Client, session: Session | None) -> None:
    from termdeck.ui.views.new_session import open_new_session

    await open_new_session(client, session)
