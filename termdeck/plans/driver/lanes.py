"""A run's panes: one for each step that is under way, in a tab of their own."""

from collections.abc import Iterable

from termdeck.core.run import Run, StepRun
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.tab_names import TabNames
from termdeck.deck.tabs import Tab
from termdeck.plans.report.notices import pane_caption, pane_remark
from termdeck.plans.workers.lane import Lane

_MOST_PROGRAMS = 200


def lane_of(deck: Deck, run: Run, number: int) -> Lane:
    """The run's pane of that number. It is opened if it is new, or the user has closed it."""
    run.lanes += [""] * (number + 1 - len(run.lanes))
    if session := deck.sessions.open.get(run.lanes[number]):
        return Lane(deck, session)
    beside = next((id for id in run.lanes if id in deck.sessions.open), None)
    lane = Lane.open(deck, f"{run.name}-{number + 1}", run.project, beside)
    run.lanes[number] = lane.session.id
    if beside is None and (tab := deck.tabs.holding(lane.session.id)):
        tab.name = _tab_name(run)
        deck.tabs.changed()
    return lane


def release_tab(deck: Deck, run: Run, tab: Tab) -> None:
    """Once only the user's own panes are left in a tab, it is no longer called after the run."""
    if any(pane in run.lanes for pane in tab.panes):
        return
    if tab.name == _tab_name(run):
        tab.name = ""
    if (tab.topic or "").startswith(run.name):
        tab.topic = None
    deck.part(TabNames).settle()
    deck.tabs.changed()


def caption_lanes(deck: Deck, steps: Iterable[StepRun]) -> None:
    for step in steps:
        if step.attempts and (session := deck.sessions.open.get(step.session)):
            session.caption, session.notice = pane_caption(step), pane_remark(step)


async def close_idle_lanes(deck: Deck, run: Run) -> None:
    """Close the panes that no step holds. They would show an old failure, and offer a rerun."""
    held = {step.lane for step in run.steps}
    await _close(deck, [id for number, id in enumerate(run.lanes) if number not in held])


async def close_if_worn(deck: Deck, run: Run, number: int) -> None:
    """Replace a pane that has run many programs, since each makes the next slower to start."""
    sessions = map(deck.sessions.open.get, run.lanes[number : number + 1])
    await _close(deck, [s.id for s in sessions if s and s.record.launches >= _MOST_PROGRAMS])


async def close_lanes(deck: Deck, run: Run) -> None:
    await _close(deck, run.lanes)


def _tab_name(run: Run) -> str:
    return one_line(run.title, 24)


async def _close(deck: Deck, lanes: list[str]) -> None:
    for id in lanes:
        if session := deck.sessions.open.get(id):
            await Lane(deck, session).close()
