"""Pick a layout to bring up, read one that came with a repository, and save the present tabs."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, plural, visible
from termdeck.ui.client import Client
from termdeck.ui.session_actions import folder_here
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.page import Page
from termdeck.ui.views.picker import Picker, PickerItem


async def open_layouts(client: Client) -> None:
    is_remote = client.session and client.session.machine
    folder = client.context.cwd if is_remote else await folder_here(client)
    if not (rows := await client.call_in(folder, "layout list")):
        raise TermdeckError("there is no layout yet; the palette saves these tabs as one")

    def pick(name: str) -> None:
        client.spawn(bring_up(client, folder, name))

    def entry(row: Mapping[str, Any]) -> PickerItem:
        size = (
            ""
            if row["problem"]
            else f"{plural(row['tabs'], 'tab')}, {plural(row['panes'], 'pane')}"
        )
        return PickerItem(row["name"], partial(pick, row["name"]), size, row["status"])

    client.open(Picker(client, "Bring up a layout", [*map(entry, rows)]))


async def bring_up(client: Client, folder: str, name: str | None) -> None:
    shown = await client.call_in(folder, "layout show", name=name)
    if not shown["accepted"]:
        client.open(LayoutConsent(client, folder, name, shown))
        return
    with client.busy("layout up"):
        client.say((await client.call_in(folder, "layout up", name=name))["summary"])


def ask_to_save(client: Client) -> None:
    async def save(name: str) -> None:
        before = client.message
        told = await client.call("layout save", name=name)
        if client.message is before:  # Otherwise it has warned of what is missing.
            client.say(told)

    client.open(Ask(client, "Save these tabs as a layout", lambda name: client.spawn(save(name))))


class LayoutConsent(Page):
    modes = ("layout-consent", *Page.modes)

    def __init__(
        self, client: Client, folder: str, name: str | None, shown: Mapping[str, Any]
    ) -> None:
        super().__init__(client, f"Accept the layout {shown['name']}?", self._described)
        self._folder, self._name, self._shown = folder, name, shown

    def _described(self, width: int) -> list[Line]:
        path = one_line(abbreviated(self._shown["file"], self.client.context.env), 500)
        warning = "This came with the repository, and its commands would run as you."
        lines: list[Line] = [[], [("warning", warning)], [("muted", path)], []]
        for text in filter(None, visible(self._shown["text"]).expandtabs().split("\n")):
            key, equals, value = text.partition(" = ")
            if equals:
                role = "strong" if key in ("run", "type", "prompt", "permission") else "text"
                lines.append([("muted", f"  {key} = "), (role, value)])
            else:
                lines.append([("accent", text)])
        return [piece for line in lines for piece in wrap(line, width)]

    def on_yes(self) -> None:
        async def accept() -> None:
            client, folder, name = self.client, self._folder, self._name
            await client.call_in(folder, "layout accept", name=name, code=self._shown["code"])
            await bring_up(client, folder, name)

        self.close()
        self.client.spawn(accept())
