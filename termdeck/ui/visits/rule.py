"""An action is done on the machine of the focused pane, unless its feature says it is local."""

from collections.abc import Sequence
from functools import partial

from termdeck.ui.client import Client
from termdeck.ui.feature import Action, Feature


def actions_of(features: Sequence[Feature]) -> dict[str, Action]:
    actions = {name: act for one in features for name, act in one.local_actions.items()}
    for feature in features:
        actions |= {name: partial(_at_pane, name, act) for name, act in feature.actions.items()}
    return actions


def _at_pane(name: str, action: Action, client: Client) -> None:
    if (session := client.session) and session.machine:
        from termdeck.ui.visits.visit import visit

        visit(client, session, name)
    else:
        action(client)
