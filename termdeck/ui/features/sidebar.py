"""Choose the sidebar's panels, and make it a rail."""

import json
from functools import partial

from termdeck.config.sections.sidebar import PANELS, SidebarSettings
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature


def _choose_panels(client: Client) -> None:
    from termdeck.ui.views.picker import Picker, PickerItem

    on = client.deck.settings[SidebarSettings].panels
    entries = [
        PickerItem(
            f"[{'x' if name in on else ' '}] {name.title()}",
            partial(_toggle_panel, client, name),
            remark="turn off" if name in on else "turn on",
        )
        for name in PANELS
    ]
    client.open(Picker(client, "The sidebar's panels", entries))


def _toggle_panel(client: Client, name: str) -> None:
    async def save() -> None:
        if said := await client.call("config set", key="sidebar.panels", value=json.dumps(panels)):
            client.say(said, error=True)

    panels: list[str] = [*client.deck.settings[SidebarSettings].panels]
    if name in panels:
        panels = [one for one in panels if one != name]
    else:
        panels.insert([*map(str, PANELS)].index(name), name)
    client.spawn(save())


FEATURE = Feature(
    local_actions={
        "sidebar-panels": _choose_panels,
        "sidebar-rail": lambda client: client.toggle_rail(),
    }
)
