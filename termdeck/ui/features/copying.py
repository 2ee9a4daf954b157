"""The keys that take text from the panes: copy mode, and labels on what the screen names."""

from functools import partial

from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.session_actions import focused


def _scroll_back(client: Client) -> None:
    from termdeck.ui.views.scrolling_back import scroll_back

    scroll_back(client, client.popup or focused(client))


def _page_back(client: Client) -> None:
    session = client.popup or focused(client)
    if session.id not in client.pane_views:
        _scroll_back(client)
    if page_up := client.pane_views[session.id].handler("page-up"):
        page_up()


def _label(client: Client, only_lines: bool) -> None:
    from termdeck.ui.views.labels import label_panes

    client.spawn(label_panes(client, only_lines))


def _open_target(client: Client, text: str) -> None:
    from termdeck.ui.views.labels import open_target

    client.spawn(open_target(client, text))


FEATURE = Feature(
    local_actions={
        "scrollback": _scroll_back,
        "page-back": _page_back,
        "label-paths": partial(_label, only_lines=False),
        "open-path": partial(_label, only_lines=True),
    },
    errands={"open-target": _open_target},
)
