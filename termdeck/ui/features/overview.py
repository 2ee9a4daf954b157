"""The overview, and the question that follows when one agent of a comparison has landed."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from termdeck.core.errors import TermdeckError
from termdeck.plans.comparison.candidates import Comparisons, ComparisonStarted, Picked
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.session_actions import focused

if TYPE_CHECKING:
    from termdeck.ui.views.overview.roster import OverviewPlace
    from termdeck.ui.views.overview.view import Overview

_places: WeakKeyDictionary[Client, OverviewPlace] = WeakKeyDictionary()


def _open(client: Client) -> Overview:
    """Open the overview, with the most urgent session selected.

    If the user is still in the pane that it last led to, it opens as they left it instead.
    """
    from termdeck.ui.views.overview.roster import OverviewPlace
    from termdeck.ui.views.overview.view import Overview

    for view in client.views:
        if isinstance(view, Overview):
            while client.views[-1] is not view:
                client.close(client.views[-1])
            return view
    place = _places.get(client)
    if not (place and place.visited and place.visited is client.session):
        place = _places[client] = OverviewPlace()
    place.visited = None
    client.open(view := Overview(client, place))
    view.opened_by = "overview"  # Even if it is the new-agent dialog that has led here.
    return view


def _compare(client: Client) -> None:
    from termdeck.ui.views.overview.comparison import ComparisonView

    session = focused(client)
    if (candidate := client.deck.part(Comparisons).of(session.id)) is None:
        raise TermdeckError(f"{session.label} is being compared with no other")
    client.open(ComparisonView(client, candidate.comparison, session))


def _started(client: Client, event: ComparisonStarted) -> None:
    if event.viewpoint is client.viewpoint:
        _open(client).show(client.deck.part(Comparisons).sessions(event.name)[0])


def _picked(client: Client, event: Picked) -> None:
    from termdeck.ui.views.overview.comparison import ask_about_the_rest

    if event.viewpoint is client.viewpoint:
        ask_about_the_rest(client, event.comparison, "The other agents")


def _land(client: Client) -> None:
    from termdeck.ui.views.overview.actions import land

    client.spawn_opening(land(client, focused(client)))


def _attached(client: Client) -> None:
    client.listen(ComparisonStarted, partial(_started, client))
    client.listen(Picked, partial(_picked, client))


FEATURE = Feature(
    local_actions={"overview": _open},
    errands={"land": _land, "compare": _compare},
    attached=_attached,
)
