import asyncio

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.session import SessionRecord, State
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.handoff.drafting import agent_record, draft_brief
from termdeck.handoff.starting import HandoffWish, start_handoff, successor_named
from termdeck.prompts.queue import PromptQueue

_START_SECONDS = 60
_LAST_SECONDS = 3
"""How long to wait after a question. If it comes from the first turn, the work is about to move."""


async def handoff(
    context: Context,
    session: str,
    agent: str,
    model: str | None,
    permission: str | None,
    name: str | None,
    edit: bool,
    brief: str | None,
    dry_run: bool,
) -> str:
    deck, record = context.deck, context.deck.sessions.record(session)
    if edit:
        raise UsageError("`edit` needs a terminal; take the text from `dry_run`, and give `brief`")
    if dry_run:
        successor_named(deck, agent)
        source = agent_record(record)
        limited = record.limit is not None
        draft = await draft_brief(deck, source, context.env, limited, with_copy=False)
        return draft.text
    focus = context.pane == record.id or not context.in_pane
    wish = HandoffWish(agent, context.env, context.viewpoint, focus, name, model, permission, brief)
    # Shielded: given by the first agent itself, this ends its own caller halfway.
    new = await asyncio.shield(_hand_over(context, record, wish))
    if (link := new.record.handed_from) is None:
        raise TermdeckError(new.record.failure)
    if not link.done_at:
        why = "asks a question first" if new.state is State.BLOCKED else "is not ready yet"
        context.notice(f"{new.profile.name} {why}; the work moves once it is ready")
    elif new.record.permission is None:
        context.notice(f"{new.profile.name} may do whatever its own settings allow")
    elif not permission and new.record.permission != record.permission:
        mode = f"`{new.record.permission}` mode"
        context.notice(f"{new.profile.name} is in {mode}, to be sure that it may do no more")
    return new.id


async def _hand_over(context: Context, record: SessionRecord, wish: HandoffWish) -> Session:
    """Returns once the work has moved or never will, or when that waits for the user."""
    deck = context.deck
    unpause = deck.part(PromptQueue).pause(record.id)
    try:
        new, moving = await start_handoff(deck, record, wish)
        asking = asyncio.create_task(deck.events.until(lambda: _asks_first(new), Changed))
        await asyncio.wait(
            [moving, asking], timeout=_START_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        asking.cancel()
        await asyncio.wait([moving], timeout=_LAST_SECONDS)
        if moving.done():
            moving.result()
        return new
    finally:
        unpause()


def _asks_first(session: Session) -> bool:
    """Whether it has a question, such as of trust, before it has done anything."""
    return bool(session.facts.requests and not session.facts.activity)
